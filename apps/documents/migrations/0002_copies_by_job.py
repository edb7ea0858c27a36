from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("documents", "0001_initial")]

    operations = [
        migrations.AddIndex(model_name="copy", index=models.Index(fields=["job", "document"], name="copies_by_job")),
    ]
