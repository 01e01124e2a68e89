# docker compose up -d               on the CPU
# docker compose up -d tabbot-cuda   on an NVIDIA GPU, instead

x-tabbot: &tabbot
  env_file: .env
  environment:
    TABBOT_STATE_DIR: /state
    TABBOT_MODEL_DIR: /models
    TABBOT_HTTP_HOST: 0.0.0.0 # inside the container; `ports` keeps it to this machine
  ports: ["127.0.0.1:${TABBOT_HTTP_PORT:-8765}:${TABBOT_HTTP_PORT:-8765}"]
  volumes:
    - state:/state
    # The checkout has this folder. If Docker made it, it would belong to root.
    - type: bind
      source: ./state/models
      target: /models
      read_only: true
      bind: { create_host_path: false }
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  tabbot:
    <<: *tabbot
    build: { context: ., target: cpu }

  tabbot-cuda:
    <<: *tabbot
    build: { context: ., target: cuda }
    profiles: [cuda]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

volumes:
  state:
