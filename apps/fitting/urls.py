from django.urls import path

from apps.fitting import check_views, result_views, views

app_name = "fitting"

urlpatterns = [
    path("projects/<int:project_id>/fits/", views.fit_list, name="list"),
    path("projects/<int:project_id>/fits/new/", views.start, name="start"),
    path("fits/<int:pk>/", result_views.overview, name="overview"),
    path("fits/<int:pk>/traits/", result_views.traits, name="traits"),
    path("fits/<int:pk>/statements/", result_views.statements, name="statements"),
    path("fits/<int:pk>/scores/", result_views.scores, name="scores"),
    path("fits/<int:pk>/scores/<int:number>/", result_views.respondent, name="respondent"),
    path("fits/<int:pk>/compare/", result_views.comparison, name="compare"),
    path("fits/<int:pk>/model-fit/", check_views.model_fit, name="model-fit"),
    path("fits/<int:pk>/blocks/", check_views.blocks, name="blocks"),
    path("fits/<int:pk>/blocks/<int:number>/", check_views.block, name="block"),
    path("fits/<int:pk>/person-fit/", check_views.person_fit, name="person-fit"),
    path("fits/<int:pk>/sampling/", check_views.sampling, name="sampling"),
    path("fits/<int:pk>/download/", views.download, name="download"),
    path("fits/<int:pk>/refit/", views.refit, name="refit"),
    path("fits/<int:pk>/rename/", views.rename, name="rename"),
    path("fits/<int:pk>/delete/", views.delete, name="delete"),
]
