_meta: {type: internalusers, config_version: 2}
hardwon:
  hash: "${envbc.HARDWON_PASSWORD}"  # The plug-in hashes the variable as it loads this file.
  backend_roles: [hardwon-servers]
