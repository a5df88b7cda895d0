import django.db.models.deletion
from django.db import migrations, models

import shopfloor.core.clock


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("people", "0001_initial"),
        ("register", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Permit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("owner", models.CharField(db_index=True, max_length=64)),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("verified", "Verified"), ("released", "Released")],
                        db_index=True,
                        default="open",
                        max_length=16,
                    ),
                ),
                ("opened_at", models.DateTimeField(default=shopfloor.core.clock.now)),
                ("verified_at", models.DateTimeField(blank=True, null=True)),
                ("released_at", models.DateTimeField(blank=True, null=True)),
                ("machine", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="register.machine")),
                ("worker", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="people.worker")),
            ],
            options={
                "verbose_name": "lockout permit",
            },
        ),
    ]
