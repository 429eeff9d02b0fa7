# One replica, with SQLite on a volume.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: skillwatch
labels:
  - pairs: { app.kubernetes.io/name: skillwatch }
    includeSelectors: true
resources: [namespace.yaml, deployment.yaml, volume.yaml, service.yaml, disruption-budget.yaml, network-policy.yaml]
configMapGenerator:
  - name: skillwatch
    files: [skillwatch.yaml]
images:
  # Where you pushed the image.
  - { name: skillwatch, newName: skillwatch, newTag: 0.2.0 }
