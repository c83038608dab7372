storage:
  postgres:
    url: postgresql://hardwon@postgres:5432/hardwon
    password_env: POSTGRES_PASSWORD
  opensearch:
    url: http://opensearch:9200
