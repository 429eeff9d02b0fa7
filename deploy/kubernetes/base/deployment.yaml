apiVersion: apps/v1
kind: Deployment
metadata:
  name: skillwatch
spec:
  replicas: 1
  # Two daemons may not share one SQLite file.
  strategy: { type: Recreate }
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Runs under way get 20 seconds, and rented browsers up to 90 more to be released.
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: skillwatch
          image: skillwatch
          args: [serve]
          env:
            - { name: HOME, value: /tmp }
            - { name: SKILLWATCH_LOG_FORMAT, value: json }
          envFrom:
            - secretRef: { name: skillwatch }
          ports:
            - { name: http, containerPort: 7700 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { cpu: "1", memory: 1Gi, ephemeral-storage: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: settings, mountPath: /etc/skillwatch, readOnly: true }
            - { name: secrets, mountPath: /run/secrets/skillwatch, readOnly: true }
            - { name: state, mountPath: /var/lib/skillwatch }
            - { name: tmp, mountPath: /tmp }
            - { name: browser-socket, mountPath: /run/browser }
        # The restricted level denies the namespaces that Chromium's sandbox needs, so this
        # container stands in for it. Give it no secret and no state.
        - name: browser
          image: skillwatch
          args: [browser, --socket, /run/browser/socket, --no-sandbox]
          env:
            - { name: HOME, value: /tmp }
            - { name: SKILLWATCH_LOG_FORMAT, value: json }
          resources:
            requests: { cpu: 750m, memory: 768Mi }
            limits: { cpu: "2", memory: 2Gi, ephemeral-storage: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: browser-tmp, mountPath: /tmp }
            - { name: browser-socket, mountPath: /run/browser }
      volumes:
        - name: state
          persistentVolumeClaim: { claimName: skillwatch }
        - name: settings
          configMap: { name: skillwatch }
        - name: secrets
          secret: { secretName: skillwatch-skills, optional: true, defaultMode: 0440 }
        - name: tmp
          emptyDir: { sizeLimit: 1Gi }
        - name: browser-tmp
          emptyDir: { sizeLimit: 1Gi }
        - name: browser-socket
          emptyDir: { sizeLimit: 1Gi }
