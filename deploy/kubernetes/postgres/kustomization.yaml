# Three equal replicas that share a PostgreSQL database.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: skillwatch
resources: [../base]
configMapGenerator:
  - name: skillwatch
    behavior: replace
    files: [skillwatch.yaml]
patches:
  - path: replicas.yaml
  - target: { kind: NetworkPolicy }
    patch: |
      - { op: add, path: /spec/egress/-, value: { ports: [{ port: 5432 }] } }
  - patch: |
      { $patch: delete, apiVersion: v1, kind: PersistentVolumeClaim, metadata: { name: skillwatch } }
