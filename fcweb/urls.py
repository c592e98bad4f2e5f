from django.contrib import admin
from django.urls import include, path

admin.site.site_header = admin.site.site_title = "fcweb administration"

urlpatterns = [
    path("", include("apps.projects.urls")),
    path("", include("apps.projects.account_urls")),
    path("", include("apps.jobs.urls")),
    path("", include("apps.uploads.urls")),
    path("", include("apps.items.urls")),
    path("", include("apps.calibration.urls")),
    path("", include("apps.assembly.urls")),
    path("", include("apps.responses.urls")),
    path("", include("apps.fitting.urls")),
    path("", include("apps.scoring.urls")),
    path("", include("apps.comparisons.urls")),
    path("", include("apps.overview.urls")),
    path("", include("apps.demo.urls")),
    path("api/v1/", include("fcweb.api")),
    path("admin/", admin.site.urls),
]
