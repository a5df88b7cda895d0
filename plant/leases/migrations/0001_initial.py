from django.db import migrations, models

import shopfloor.core.clock


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Lease",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(choices=[("worker", "Worker"), ("agv", "AGV")], max_length=8)),
                ("resource", models.CharField(max_length=64)),
                ("owner", models.CharField(db_index=True, max_length=64)),
                ("urgency", models.SmallIntegerField()),
                ("taken_at", models.DateTimeField(default=shopfloor.core.clock.now)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("kind", "resource"), name="one_lease_per_resource")],
            },
        ),
    ]
