import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
from django.conf import settings
from django.db import migrations, models

import plant.people.models
import shopfloor.core.clock


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        ("register", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Qualification",
            fields=[
                (
                    "code",
                    models.CharField(
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w[\\w .()&+:-]*\\Z",
                                "A code starts with a letter or digit, and has only letters, digits, spaces and . - _ ( ) & + :",
                            )
                        ],
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200)),
                (
                    "counts_as",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("lockout", "lockout"),
                            ("robot_cell", "robot cell"),
                            ("forklift", "forklift"),
                            ("spill_response", "spill response"),
                            ("hazmat_operations", "hazmat operations"),
                            ("hazmat_technician", "hazmat technician"),
                            ("tool_repair", "tool repair"),
                            ("torque_audit", "torque audit"),
                            ("quality_inspection", "quality inspection"),
                            ("incident_command", "incident command"),
                            ("agv_reset", "agv reset"),
                            ("machine_repair", "machine repair"),
                            ("first_aid", "first aid"),
                        ],
                        help_text="The skill that playbooks take it for.",
                        max_length=32,
                    ),
                ),
            ],
            options={
                "ordering": ["code"],
                "abstract": False,
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("code"),
                        name="people_qualification_code_any_case",
                        violation_error_message="That code is already in use.",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Shift",
            fields=[
                (
                    "code",
                    models.CharField(
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w[\\w .()&+:-]*\\Z",
                                "A code starts with a letter or digit, and has only letters, digits, spaces and . - _ ( ) & + :",
                            )
                        ],
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200)),
                ("starts", models.TimeField()),
                ("ends", models.TimeField(help_text="If not after the start, it is on the next day.")),
                (
                    "days",
                    models.CharField(
                        default="Mon-Sun",
                        help_text="On which it starts, such as Mon-Fri.",
                        max_length=100,
                        validators=[plant.people.models.valid_days],
                    ),
                ),
            ],
            options={
                "ordering": ["code"],
                "abstract": False,
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("code"),
                        name="people_shift_code_any_case",
                        violation_error_message="That code is already in use.",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "code",
                    models.CharField(
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w[\\w .()&+:-]*\\Z",
                                "A code starts with a letter or digit, and has only letters, digits, spaces and . - _ ( ) & + :",
                            )
                        ],
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200)),
                ("active", models.BooleanField(default=True)),
                (
                    "place",
                    models.CharField(blank=True, db_index=True, editable=False, max_length=64, verbose_name="away at"),
                ),
                ("placed_at", models.DateTimeField(editable=False, null=True)),
                (
                    "account",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                        to_field="username",
                    ),
                ),
                (
                    "shift",
                    models.ForeignKey(
                        blank=True,
                        help_text="With none, never on duty.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="people.shift",
                    ),
                ),
                (
                    "station",
                    models.ForeignKey(
                        blank=True,
                        help_text="Their usual post.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="register.station",
                    ),
                ),
            ],
            options={
                "ordering": ["code"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("owner", models.CharField(db_index=True, max_length=64)),
                (
                    "kind",
                    models.CharField(
                        choices=[("work", "Work"), ("inspect", "Inspect"), ("isolate", "Isolate")], max_length=16
                    ),
                ),
                ("instruction", models.TextField()),
                ("place", models.CharField(max_length=64)),
                ("machine", models.CharField(blank=True, help_text="The one to lock out.", max_length=64)),
                ("route", models.JSONField(default=list, help_text="The checked way there, as the floor's nodes.")),
                ("minutes", models.FloatField(help_text="How long the work should take, once there.")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("assigned", "Assigned"),
                            ("accepted", "Accepted"),
                            ("arrived", "Arrived"),
                            ("finished", "Finished"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="assigned",
                        max_length=16,
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("done", "Done"),
                            ("not_done", "Could not do it"),
                            ("real", "Inspected: the fault is real"),
                            ("noise", "Inspected: nothing is wrong"),
                        ],
                        max_length=16,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("assigned_at", models.DateTimeField(default=shopfloor.core.clock.now)),
                ("accepted_at", models.DateTimeField(blank=True, null=True)),
                ("arrived_at", models.DateTimeField(blank=True, null=True)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
                ("worker", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="people.worker")),
            ],
        ),
        migrations.CreateModel(
            name="Certificate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "issued_on",
                    models.DateField(blank=True, help_text="For a driver, the day of the last evaluation.", null=True),
                ),
                (
                    "expires_on",
                    models.DateField(
                        blank=True, help_text="Its last valid day. Blank if it does not expire.", null=True
                    ),
                ),
                ("suspended_at", models.DateTimeField(editable=False, null=True)),
                ("suspended_because", models.TextField(blank=True, editable=False)),
                (
                    "scan",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.upload",
                    ),
                ),
                (
                    "qualification",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="people.qualification"),
                ),
                ("worker", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="people.worker")),
            ],
        ),
        migrations.CreateModel(
            name="Absence",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("starts_at", models.DateTimeField()),
                (
                    "ends_at",
                    models.DateTimeField(help_text="When they are back. A date alone means the start of that day."),
                ),
                ("worker", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="people.worker")),
            ],
        ),
        migrations.CreateModel(
            name="OnCall",
            fields=[
                (
                    "code",
                    models.CharField(
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w[\\w .()&+:-]*\\Z",
                                "A code starts with a letter or digit, and has only letters, digits, spaces and . - _ ( ) & + :",
                            )
                        ],
                    ),
                ),
                ("starts", models.TimeField()),
                ("ends", models.TimeField(help_text="If not after the start, it is on the next day.")),
                (
                    "days",
                    models.CharField(
                        default="Mon-Sun",
                        help_text="On which it starts, such as Mon-Fri.",
                        max_length=100,
                        validators=[plant.people.models.valid_days],
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("safety_officer", "Safety officer"),
                            ("supervisor", "Supervisor"),
                            ("manager", "Manager"),
                        ],
                        max_length=32,
                    ),
                ),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        to_field="username",
                    ),
                ),
                (
                    "deputy",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        to_field="username",
                    ),
                ),
            ],
            options={
                "verbose_name": "on-call turn",
                "verbose_name_plural": "on-call rota",
                "ordering": ["code"],
                "abstract": False,
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("code"),
                        name="people_oncall_code_any_case",
                        violation_error_message="That code is already in use.",
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="worker",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("code"),
                name="people_worker_code_any_case",
                violation_error_message="That code is already in use.",
            ),
        ),
        migrations.AddConstraint(
            model_name="certificate",
            constraint=models.UniqueConstraint(fields=("worker", "qualification"), name="one_certificate_each"),
        ),
        migrations.AddConstraint(
            model_name="absence",
            constraint=models.UniqueConstraint(fields=("worker", "starts_at"), name="one_absence_per_start"),
        ),
    ]
