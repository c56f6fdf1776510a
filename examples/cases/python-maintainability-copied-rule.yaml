version: 1
origin: model-written
bugs:
  - at:
      - accounts/invites.py:18-21
    description: >-
      accept_invite duplicates the password policy with a hard-coded length instead of calling check_password, so the
      two copies will drift apart when the policy changes.
patch: |
  diff --git a/accounts/invites.py b/accounts/invites.py
  --- a/accounts/invites.py
  +++ b/accounts/invites.py
  @@ -1,3 +1,5 @@
  +from django.db import transaction
  +
   from accounts.models import Invite, User
   from accounts.passwords import check_password

  @@ -9,3 +11,15 @@

   def invite(team, email):
       return Invite.objects.create(team=team, email=email)
  +
  +
  +@transaction.atomic
  +def accept_invite(token, password):
  +    if len(password) < 12:
  +        raise ValueError("Use at least 12 characters.")
  +    if password.isdigit() or password.isalpha():
  +        raise ValueError("Mix letters with digits or symbols.")
  +    pending = Invite.objects.unexpired().select_for_update().get(token=token)
  +    user = User.objects.create_user(pending.email, password=password, team=pending.team)
  +    pending.delete()
  +    return user
files:
  accounts/passwords.py: |
    MIN_LENGTH = 12


    def check_password(password):
        """The password policy, for every place where one is set."""
        if len(password) < MIN_LENGTH:
            raise ValueError(f"Use at least {MIN_LENGTH} characters.")
        if password.isdigit() or password.isalpha():
            raise ValueError("Mix letters with digits or symbols.")
  accounts/invites.py: |
    from accounts.models import Invite, User
    from accounts.passwords import check_password


    def sign_up(email, password):
        check_password(password)
        return User.objects.create_user(email, password=password)


    def invite(team, email):
        return Invite.objects.create(team=team, email=email)
