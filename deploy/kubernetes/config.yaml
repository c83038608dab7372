storage:
  log: /shared/log
  postgres:
    url: postgresql://hardwon@hardwon-db-rw:5432/hardwon?sslmode=verify-full&sslrootcert=/etc/hardwon/postgres/ca.crt
    password_env: POSTGRES_PASSWORD
  opensearch:
    url: https://opensearch:9200
    user: hardwon
    password_env: OPENSEARCH_PASSWORD
    ca_file: /etc/hardwon/opensearch/ca.crt

server:
  oidc:
    issuer: https://auth.example.com/application/o/hardwon/  # Authentik's ends in a slash.
    client_id: hardwon
    client_secret_env: OIDC_CLIENT_SECRET
  groups:
    hardwon-users: {write: ["*"]}
    hardwon-admins: {admin: ["*"]}
