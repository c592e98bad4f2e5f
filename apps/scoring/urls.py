from django.urls import path

from apps.scoring import views

app_name = "scoring"

urlpatterns = [
    path("projects/<int:project_id>/keys/", views.key_list, name="list"),
    path("fits/<int:pk>/freeze/", views.freeze, name="freeze"),
    path("keys/<int:pk>/", views.key_detail, name="key"),
    path("keys/<int:pk>/download/", views.key_archive, name="key-archive"),
    path("keys/<int:pk>/norms/", views.norm_table, name="norm-table"),
    path("keys/<int:pk>/score/", views.score_person, name="score-person"),
    path("keys/<int:pk>/delete/", views.delete_key, name="delete-key"),
    path("score-sets/<int:pk>/", views.scores, name="scores"),
    path("score-sets/<int:pk>/people/<int:row>/", views.person, name="person"),
    path("score-sets/<int:pk>/download/", views.score_table, name="score-table"),
    path("score-sets/<int:pk>/delete/", views.delete_scores, name="delete-scores"),
]
