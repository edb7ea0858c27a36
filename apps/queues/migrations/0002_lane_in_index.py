from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("queues", "0001_initial")]

    operations = [
        migrations.RemoveIndex(model_name="assignment", name="assignments_by_state"),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["field", "level", "state", "lane", "holder"], name="assignments_by_state"),
        ),
    ]
