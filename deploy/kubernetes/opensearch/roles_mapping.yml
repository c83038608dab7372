# A backend role is a group in a token, or one that internal_users.yml gives. No role goes by a user's name.
_meta: {type: rolesmapping, config_version: 2}
hardwon:
  backend_roles: [hardwon-servers]
all_access:
  backend_roles: [hardwon-admins]
