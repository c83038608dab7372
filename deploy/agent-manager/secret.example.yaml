# Copy this to secret.yaml, which git ignores, and fill in the password. As it stands, Kubernetes refuses it.
apiVersion: v1
kind: Secret
metadata:
  name: agent-manager-login
  namespace: hardwon
type: kubernetes.io/basic-auth
stringData:
  username: agent_manager
data:
  password: <the output of `printf %s PASSWORD | base64`>
