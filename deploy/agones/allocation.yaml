# Finds a relay for one more room: `kubectl create -f allocation.yaml -o yaml`.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  scheduling: Packed
  selectors:
    # A relay that is in use already, so that idle ones can be scaled down.
    - gameServerState: Allocated
      matchLabels:
        agones.dev/fleet: retick-relay
        agones.dev/sdk-accepting: "true"
      counters:
        rooms:
          minAvailable: 1
    - gameServerState: Ready
      matchLabels:
        agones.dev/fleet: retick-relay
        agones.dev/sdk-accepting: "true"
      counters:
        rooms:
          minAvailable: 1
  # The fullest first.
  priorities:
    - type: Counter
      key: rooms
      order: Ascending
  # Holds the place until the first player opens the room.
  counters:
    rooms:
      action: Increment
      amount: 1
