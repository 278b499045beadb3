# A fleet of relays. docs/fleet.md explains it.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: retick-relay
spec:
  # There is no `replicas`: autoscaler.yaml sets it.
  scheduling: Packed
  template:
    spec:
      ports:
        - name: default
          portPolicy: Dynamic
          containerPort: 40000
          protocol: UDP
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      counters:
        rooms:
          count: 0
          # The autoscaler plans with this, so keep it equal to RETICK_MAX_ROOMS.
          capacity: 50
      eviction:
        safe: Never
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "9464"
        spec:
          # The grace period, and 30 s to tell the clients and finish the replays.
          terminationGracePeriodSeconds: 630
          enableServiceLinks: false
          securityContext:
            fsGroup: 10001
          containers:
            - name: relay
              # Build the Dockerfile, push it, and name it here.
              image: example.com/retick-relay:0.1.0
              args: ["--agones"]
              env:
                - name: RETICK_MAX_ROOMS
                  value: "50"
                - name: RETICK_THREADS
                  value: "2"
                - name: RETICK_GRACE_PERIOD
                  value: 600s
                - name: RETICK_MAX_REPLAY_BYTES
                  value: 1GiB
                - name: RETICK_DELETE_OLD_REPLAYS
                  value: "true"
                - name: RETICK_REQUIRE_TOKEN
                  value: "true"
                - name: RETICK_TOKEN_KEY
                  valueFrom:
                    configMapKeyRef:
                      name: retick-relay
                      key: token-key
              resources:
                # No CPU limit: a throttled relay closes ticks late.
                requests:
                  cpu: "2"
                  memory: 1Gi
                limits:
                  memory: 1Gi
              securityContext:
                runAsNonRoot: true
                runAsUser: 10001
                runAsGroup: 10001
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
                seccompProfile:
                  type: RuntimeDefault
              volumeMounts:
                - name: data
                  mountPath: /data
          volumes:
            - name: data
              emptyDir:
                sizeLimit: 2Gi
