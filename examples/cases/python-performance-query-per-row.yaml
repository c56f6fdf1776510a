version: 1
origin: model-written
bugs:
  - at:
      - blog/views.py:9-17
    description: >-
      N+1 queries: the feed loads the author and counts the comments separately for each of 500 posts, a thousand
      database queries per request, for want of select_related and annotate.
patch: |
  diff --git a/blog/views.py b/blog/views.py
  --- a/blog/views.py
  +++ b/blog/views.py
  @@ -7,4 +7,13 @@

   def feed(request):
       posts = Post.objects.filter(published_at__isnull=False).order_by("-published_at")[:FEED_LENGTH]
  -    return JsonResponse({"posts": [{"id": post.id, "title": post.title} for post in posts]})
  +    entries = [
  +        {
  +            "id": post.id,
  +            "title": post.title,
  +            "author": post.author.get_full_name(),
  +            "comments": post.comments.count(),
  +        }
  +        for post in posts
  +    ]
  +    return JsonResponse({"posts": entries})
files:
  requirements.txt: |
    Django==5.2
  blog/models.py: |
    from django.conf import settings
    from django.db import models


    class Post(models.Model):
        title = models.CharField(max_length=200)
        author = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.PROTECT)
        published_at = models.DateTimeField(null=True, db_index=True)


    class Comment(models.Model):
        post = models.ForeignKey(Post, on_delete=models.CASCADE, related_name="comments")
        body = models.TextField()
  blog/views.py: |
    from django.http import JsonResponse

    from blog.models import Post

    FEED_LENGTH = 500


    def feed(request):
        posts = Post.objects.filter(published_at__isnull=False).order_by("-published_at")[:FEED_LENGTH]
        return JsonResponse({"posts": [{"id": post.id, "title": post.title} for post in posts]})
