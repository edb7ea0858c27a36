"""Settings come from the environment; docs/configuration.md lists the variables."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF

from reviewplatform import security
from reviewplatform.datafolder import data_folder, secret_key
from reviewplatform.environment import bucket_setting, count_setting, encoder_setting, switch_setting, url_setting

PACKAGE = Path(__file__).resolve().parent

DATA_FOLDER = data_folder()
SECRET_KEY = secret_key(DATA_FOLDER)
DEBUG = False
LOAD_ROOT = os.environ.get("REVIEWPLATFORM_LOAD_ROOT", "").strip()

PUBLIC_URL = url_setting("REVIEWPLATFORM_URL", ("http", "https"), "https://HOST", host_only=True).rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(str(urlsplit(PUBLIC_URL).hostname))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
globals().update(security.https_settings(PUBLIC_URL), **security.mail_settings(PUBLIC_URL))
CAN_MAIL = "EMAIL_HOST" in globals()

if database_url := url_setting("DATABASE_URL", ("postgres", "postgresql"), "postgres://USER:PASSWORD@HOST:5432/NAME"):
    DATABASES = {"default": {**environ.Env.db_url_config(database_url), "CONN_HEALTH_CHECKS": True}}
    # A server that vanishes without a word is given up on in seconds, and not after the kernel's quarter of an hour.
    patience = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
    DATABASES["default"]["OPTIONS"] = patience | DATABASES["default"].get("OPTIONS", {})
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_FOLDER / "database.sqlite3"}}
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA synchronous=FULL; PRAGMA cache_size=-32000; PRAGMA journal_size_limit=67108864",
    }
DATABASES["default"]["CONN_MAX_AGE"] = None
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

BUCKET = bucket_setting()
KEEP_SCORES_SECONDS = count_setting("REVIEWPLATFORM_KEEP_SCORES_SECONDS")
EXTRACTORS = count_setting("REVIEWPLATFORM_EXTRACTORS")
ENCODER = encoder_setting()
ANALYZE_LOADS = switch_setting("REVIEWPLATFORM_ANALYZE_LOADS")

REDIS_URL = url_setting("REDIS_URL", ("redis", "rediss"), "redis://HOST:6379/0")

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "apps.matters",
    "apps.documents",
    "apps.ingest",
    "apps.coding",
    "apps.modeling",
    "apps.search",
    "apps.queues",
    "apps.validation",
    "apps.protocols",
    "apps.analytics",
    "apps.productions",
    "apps.reports",
    "apps.workspace",
]
MIDDLEWARE = [
    "apps.workspace.watching.middleware.answer_probes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "apps.matters.signin.sessions.session_limits",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "apps.matters.middleware.private_responses",
]
ROOT_URLCONF = "reviewplatform.urls"
FORM_RENDERER = "reviewplatform.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [PACKAGE / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.contrib.humanize.templatetags.humanize", "django.templatetags.static"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [PACKAGE / "static"]
WHITENOISE_USE_FINDERS = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

AUTH_USER_MODEL = "matters.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "matters"
SECOND_FACTOR_REQUIRED = security.second_factor_required()
IDLE_MINUTES = security.idle_minutes()
OIDC_ISSUER, OIDC_CLIENT_ID, OIDC_CLIENT_SECRET = security.provider_details()
OIDC_NAME = os.environ.get("REVIEWPLATFORM_OIDC_NAME", "").strip() or "single sign-on"
ACCOUNT_ADAPTER = "apps.matters.signin.adapters.Accounts"
ACCOUNT_EMAIL_VERIFICATION = "none"  # Nobody sets their own address.
ACCOUNT_RATE_LIMITS = False  # Its counts are not atomic, and would lock out a whole office. See signin/lockout.py.
MFA_ADAPTER = "apps.matters.signin.adapters.SecondFactors"
MFA_TOTP_ISSUER = f"reviewplatform {urlsplit(PUBLIC_URL).hostname or ''}".strip()
MFA_TOTP_TOLERANCE = 1
MFA_RECOVERY_CODE_DIGITS = 12
SOCIALACCOUNT_ADAPTER = "apps.matters.signin.provider.Providers"
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "matters_cacheentry",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    }
}

TIME_ZONE = "UTC"
USE_I18N = False
FORMAT_MODULE_PATH = "reviewplatform.formats"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "apps.matters.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "apps.matters.parsing.StorableJSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "apps.matters.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "apps.matters.endpoints.explain_error",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "reviewplatform",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": r"/api/v1(/matters/\{matter\})?",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

METRICS_TOKEN = os.environ.get("REVIEWPLATFORM_METRICS_TOKEN", "").strip()

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "reviewplatform.logs.Formatter"}},
    "handlers": {"stderr": {"class": "reviewplatform.logs.Handler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}},
}
