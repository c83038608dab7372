# A database for `mem agent-manager copy`, apart from hardwon's own. See docs/agent-manager.md.
# CloudNativePG makes the Service agent-manager-db-rw, to which stream.conf leads.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: agent-manager-db
  namespace: hardwon
spec:
  instances: 1  # It holds a copy, which one command makes again.
  bootstrap:
    initdb:
      database: agent_manager
      owner: agent_manager
      secret:
        name: agent-manager-login
  postgresql:
    pg_hba:
      - hostnossl all all all reject  # Its clients come from outside the cluster.
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 512Mi}
  storage:
    size: 2Gi
