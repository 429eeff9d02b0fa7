#!/usr/bin/env bash
# Wagtail 2.16 (old) and 7.0 (new), a CMS. Open /admin/ and log in as admin / drift-pass-123.
set -euo pipefail
source "$(dirname "$0")/common.sh"

project() {
  mkdir cms
  touch cms/__init__.py
  cat >settings.py <<'PY'
import os
SECRET_KEY = "drift-test-only"; DEBUG = True; ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
ROOT_URLCONF = "urls"; STATIC_URL = "/static/"; USE_TZ = True; TIME_ZONE = "UTC"
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"; PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WAGTAIL_SITE_NAME = "Acme"; WAGTAILADMIN_BASE_URL = "http://127.0.0.1"
WAGTAIL_ENABLE_UPDATE_CHECK = False; WAGTAIL_GRAVATAR_PROVIDER_URL = None; WAGTAILEMBEDS_FINDERS = []
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
INSTALLED_APPS = ["cms", *("wagtail." + a for a in "contrib.redirects sites users documents images search admin".split()),
    os.environ["CORE"], "taggit", *("django.contrib." + a for a in "auth contenttypes sessions messages staticfiles".split())]
MIDDLEWARE = ["django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware", "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware", "wagtail.contrib.redirects.middleware.RedirectMiddleware"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True, "OPTIONS": {"context_processors": [
    "django.template.context_processors.request", "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages"]}}]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
PY
  cat >urls.py <<PY
from django.urls import include, path
urlpatterns = [path("admin/", include("wagtail.admin.urls")), path("documents/", include("wagtail.documents.urls")),
    path("", include("$CORE.urls"))]
PY
  cat >cms/models.py <<PY
from $CORE.models import Page
class Article(Page): pass
PY
  mkdir -p cms/templates/cms
  echo '<!doctype html><title>{{ page.title }}</title><h1>{{ page.title }}</h1>' >cms/templates/cms/article.html
  export PYTHONPATH=$PWD DJANGO_SETTINGS_MODULE=settings
}

# The migrations are slow, so they are part of the install, which keeps their empty database.
migrated() {
  from_pypi "$@"
  mkdir "$DIR/project"
  cd "$DIR/project"
  project
  "$DIR/bin/python" -m django makemigrations --verbosity 0 cms
  "$DIR/bin/python" -m django migrate --verbosity 0
}

if [[ $VERSION == old ]]; then
  export CORE=wagtail.core
  app migrated wagtail==2.16.3 'Django<4.1' 'setuptools<80'
else
  export CORE=wagtail
  app migrated wagtail==7.0.3 'Django<5.3'
fi

project
cp "$DIR/project/db.sqlite3" .
"$DIR/bin/python" - <<'PY'
import django; django.setup()
from django.contrib.auth.models import User
from cms.models import Article, Page
from django.apps import apps
User.objects.create_superuser("admin", "admin@example.test", "drift-pass-123")
for name in ("editor", "reviewer", "translator"): User.objects.create(username=name, email=name + "@example.test")
welcome = Page.objects.get(depth=2)
home = Page.objects.get(depth=1).add_child(instance=Article(title="Acme", slug="acme"))
apps.get_model("wagtailcore.Site").objects.update(root_page=home)
welcome.delete()
for title, live in [("Opening hours", True), ("Shipping rates", True), ("Returns policy", True), ("Winter sale", False)]:
    Page.objects.get(pk=home.pk).add_child(instance=Article(title=title, live=live)).save_revision()
PY
exec "$DIR/bin/python" -m django runserver --noreload "127.0.0.1:$PORT"
