# One node is enough: while it is down, queries are semantic only, and its indexes can be built again from the log.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: opensearch
spec:
  replicas: 1
  serviceName: opensearch
  selector:
    matchLabels: {app.kubernetes.io/name: opensearch}
  template:
    metadata:
      labels: {app.kubernetes.io/name: opensearch}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000  # Makes the volume writable without an init container that runs as root.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: opensearch
          image: opensearchproject/opensearch:3.5.0
          env:
            - {name: OPENSEARCH_JAVA_OPTS, value: -Xms1g -Xmx1g}
            - {name: DISABLE_INSTALL_DEMO_CONFIG, value: "true"}
            - name: HARDWON_PASSWORD
              valueFrom:
                secretKeyRef: {name: opensearch-login, key: password}
          ports:
            - {name: https, containerPort: 9200}
          readinessProbe:
            tcpSocket: {port: https}
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /usr/share/opensearch/data}
            - {name: tls, mountPath: /usr/share/opensearch/config/tls, readOnly: true}
            # File by file, so that the image's other settings stay.
            - name: config
              subPath: opensearch.yml
              mountPath: /usr/share/opensearch/config/opensearch.yml
            - name: config
              subPath: config.yml
              mountPath: /usr/share/opensearch/config/opensearch-security/config.yml
            - name: config
              subPath: internal_users.yml
              mountPath: /usr/share/opensearch/config/opensearch-security/internal_users.yml
            - name: config
              subPath: roles.yml
              mountPath: /usr/share/opensearch/config/opensearch-security/roles.yml
            - name: config
              subPath: roles_mapping.yml
              mountPath: /usr/share/opensearch/config/opensearch-security/roles_mapping.yml
      volumes:
        - name: config
          configMap: {name: opensearch}
        - name: tls
          secret: {secretName: opensearch-tls, defaultMode: 288}  # 0440
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: opensearch
spec:
  selector: {app.kubernetes.io/name: opensearch}
  ports:
    - {name: https, port: 9200, targetPort: https}
---
# OpenSearch knows nothing of rights by project, so no other pod may ask it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: opensearch
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: opensearch}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: hardwon}
      ports:
        - port: https
