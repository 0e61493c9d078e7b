# Set the image and the address, then follow docs/team.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kueueui
resources:
  - server.yaml
  - collector.yaml
images:
  - name: kueueui
    newName: registry.example.com/kueueui
    newTag: 0.1.0
configMapGenerator:
  - name: kueueui
    literals:
      - KUEUEUI_URL=http://localhost:8000
      - KUEUEUI_ALLOWED_HOSTS=kueueui
      - KUEUEUI_WORKER_SLOTS=1
      - KUEUEUI_MEMORY_LIMIT_MIB=4096
      # The collector adds a snapshot every hour.
      - KUEUEUI_KEEP_SNAPSHOTS_DAYS=30
