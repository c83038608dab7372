# CloudNativePG 1.26 or later. It makes the Service hardwon-db-rw and the Secrets hardwon-db-app and hardwon-db-ca.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: hardwon-db
spec:
  instances: 2
  imageCatalogRef:  # The "standard" images hold pgvector, and the "minimal" ones do not.
    apiGroup: postgresql.cnpg.io
    kind: ClusterImageCatalog
    name: postgresql-standard-trixie
    major: 18
  bootstrap:
    initdb:
      database: hardwon
      owner: hardwon
  postgresql:
    parameters:
      shared_buffers: 1GB
      maintenance_work_mem: 512MB  # An HNSW build slows down once its graph outgrows this.
  resources:
    requests: {cpu: "1", memory: 4Gi}
    limits: {memory: 4Gi}
  storage:
    size: 20Gi
---
# Creating the extension takes a superuser, which hardwon's role is not.
apiVersion: postgresql.cnpg.io/v1
kind: Database
metadata:
  name: hardwon
spec:
  name: hardwon
  owner: hardwon
  cluster:
    name: hardwon-db
  extensions:
    - name: vector
