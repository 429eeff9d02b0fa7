apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: skillwatch
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: skillwatch }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
        # Give this label to the namespace of your ingress controller.
        - namespaceSelector:
            matchLabels: { skillwatch/ingress: allowed }
      ports: [{ port: http }]
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    # The internet, and nothing private. Add any site, forge or mail server of your own network.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: { cidr: "2000::/3" }
