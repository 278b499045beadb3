# A relay on UDP 40000: `docker compose up -d --build`. See docs/hosting.md.
name: retick

services:
  relay:
    build: .
    restart: unless-stopped
    ports:
      - "40000:40000/udp"
      # With RETICK_WEB or RETICK_SIGNAL below.
      # - "40000:40000/tcp"
      # Metrics and health, for this machine only.
      - "127.0.0.1:9464:9464/tcp"
    volumes:
      - data:/data
      # With RETICK_WEB_DIR below: what scripts/build-web made.
      # - ./web:/web:ro
    environment:
      # From the shell or a .env file. An empty one is unset.
      RETICK_PUBLIC_ADDR: ${RETICK_PUBLIC_ADDR:-}
      RETICK_PASSWORD: ${RETICK_PASSWORD:-}
      # The WebSocket and the page: see docs/hosting.md.
      # RETICK_WEB: 0.0.0.0:40000
      # RETICK_WEB_DIR: /web
      # See docs/signalling.md. Beside RETICK_WEB it needs another port.
      # RETICK_SIGNAL: 0.0.0.0:40000
      # Otherwise recording stops at 4 GiB, and matches no longer survive a crash.
      RETICK_DELETE_OLD_REPLAYS: "true"
      RETICK_GRACE_PERIOD: 60s
    # The grace period, and 30 s to tell the clients and finish the replays.
    stop_grace_period: 90s
    logging:
      driver: json-file
      options:
        max-size: 10m
        max-file: "5"
    ulimits:
      # A recorded match holds two files open, and a WebSocket one.
      nofile: 16384
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
