# Shift work runs on the 24-hour clock, and a month's name cannot be mistaken for a day.
DATETIME_FORMAT = "j M Y, H:i"
DATE_FORMAT = "j M Y"
TIME_FORMAT = "H:i"
