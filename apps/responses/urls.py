from django.urls import path

from apps.responses import views

app_name = "responses"

urlpatterns = [
    path("projects/<int:project_id>/responses/", views.response_set_list, name="list"),
    path("projects/<int:project_id>/responses/new/", views.choose_form, name="new"),
    path("forms/<int:form_id>/simulate/", views.simulate, name="simulate"),
    path("responses/<int:pk>/", views.detail, name="detail"),
    path("responses/<int:pk>/blocks/", views.blocks, name="blocks"),
    path("responses/<int:pk>/respondents/", views.respondents, name="respondents"),
    path("responses/<int:pk>/respondents/<int:number>/", views.respondent, name="respondent"),
    path("responses/<int:pk>/download/", views.download, name="download"),
    path("responses/<int:pk>/true-scores/", views.true_scores, name="true-scores"),
    path("responses/<int:pk>/rename/", views.rename, name="rename"),
    path("responses/<int:pk>/delete/", views.delete, name="delete"),
]
