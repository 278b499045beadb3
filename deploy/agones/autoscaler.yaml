# Keeps space for 25 more rooms, on 1 to 20 relays of 50 rooms each.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: retick-relay
spec:
  fleetName: retick-relay
  policy:
    type: Counter
    counter:
      key: rooms
      bufferSize: 25
      minCapacity: 50
      maxCapacity: 1000
