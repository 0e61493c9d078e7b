apiVersion: v1
kind: Namespace
metadata:
  name: kueueui
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: kueueui
spec:
  # SQLite needs a block device or a local disk, not NFS.
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 20Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kueueui
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: kueueui
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kueueui
    spec:
      # The server never speaks to the cluster.
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: kueueui
          image: kueueui
          args: [serve, --host, 0.0.0.0, --no-link]
          envFrom:
            - configMapRef:
                name: kueueui
            - secretRef:
                name: kueueui
                optional: true
          ports:
            - name: http
              containerPort: 8000
          readinessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 6
          resources:
            requests:
              cpu: 500m
              memory: 1Gi
            limits:
              memory: 6Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: kueueui
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: kueueui
spec:
  selector:
    app.kubernetes.io/name: kueueui
  ports:
    - name: http
      port: 8000
      targetPort: http
