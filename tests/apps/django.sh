#!/usr/bin/env bash
# Django admin 2.2 (old) and 5.2 (new). Open /admin/ and log in as admin / drift-pass-123.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ $VERSION == old ]]; then
  # The last two bring back distutils and cgi, which newer Pythons have dropped.
  app from_pypi Django==2.2.28 'setuptools<80' 'legacy-cgi; python_version >= "3.13"'
else
  app from_pypi Django==5.2.7
fi

cat >settings.py <<'PY'
SECRET_KEY = "drift-test-only"; DEBUG = True; ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
ROOT_URLCONF = "urls"; STATIC_URL = "/static/"; USE_TZ = True; TIME_ZONE = "UTC"
INSTALLED_APPS = ["django.contrib." + a for a in "admin auth contenttypes sessions messages staticfiles".split()]
MIDDLEWARE = ["django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware", "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True, "OPTIONS": {"context_processors": [
    "django.template.context_processors.request", "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages"]}}]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
PY
cat >urls.py <<'PY'
from django.contrib import admin
from django.urls import path
urlpatterns = [path("admin/", admin.site.urls)]
PY
export PYTHONPATH=$PWD DJANGO_SETTINGS_MODULE=settings
"$DIR/bin/python" - <<'PY'
import django; django.setup()
from django.core.management import call_command; call_command("migrate", verbosity=0)
from django.contrib.auth.models import Group, User
User.objects.create_superuser("admin", "admin@example.test", "drift-pass-123")
for g in ("Editors", "Support"): Group.objects.create(name=g)
for i, n in enumerate("alice bob carol dave erin frank grace heidi".split()):
    User.objects.create(username=n, first_name=n.title(), email=n + "@example.test", is_staff=i % 3 == 0)
PY
exec "$DIR/bin/python" -m django runserver --noreload "127.0.0.1:$PORT"
