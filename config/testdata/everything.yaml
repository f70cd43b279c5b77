# Every key, once.
title: Café status
url: https://status.example.com/ops
zone: Europe/Berlin
accent: "#0B7"
logo: logo.svg
hide_analysis: true
fleets:
  web:
    title: Website
    hosts:
      z: {cloud: hetzner, rack: 007}
      no:
      b: {standby: true}
    targets:
      - HTTPS://{host}.example.com/Health
      - url: https://{host}.example.net/api
        method: post
        headers: {authorization: "Bearer ${TOKEN}"}
        body: |
          one
          two
        status: [200, 4xx, 500-503]
        contains: " ok "
        redirects: 2
      - mx: example.com
      - {dns: example.com?type=TXT, expect: [v=spf1 -all, "007"]}
    interval: 1m
    timeout: 15s
    slow_after: 1.5s
    ip: [ipv6, 4]
    providers:
      named: [NS1.Acme.example.]
      addressed: [192.0.2.1, "[2001:db8::1]:5353"]
      zoned: {nameservers: [ns.inside.example], zones: [Bücher.example]}
    regions: [office, aws]
    need: 2
    down_after: 5
    up_after: 1
    cert_warning: 25%
    slo: 99.95%
    depends_on: db
    maintenance:
      - {title: Patching, cron: 0 4 * * SUN, duration: 1h, hosts: [z, MX.example.org]}
      - {start: 2027-07-01 04:00, duration: 1d, zone: America/New_York}
  db:
    targets: [tcp://db.example.com:5432]
timers:
  backup:
    title: Nightly backup
    cron: 0 3 * * *
    zone: Asia/Tokyo
    grace: 2h
    token: 0123456789ABCDEF-_
    slo: 99
    depends_on: [db]
    maintenance: [{cron: "@monthly", duration: 1d, zone: UTC}]
  watchdog: {period: 5m}
alerts:
  - webhook: https://hooks.example.org/ajar
    secret: ${SECRET}
    headers: {x-team: ops}
    template: '{"text": "{{.Data.Summary}}"}'
    fleets: [web, backup]
    events: [fleet.*, cert.expiring]
  - slack: https://hooks.slack.com/services/T/B/x
  - discord: https://discord.com/api/webhooks/1/x
  - teams: https://example.logic.azure.com/workflows/x?sig=y
  - pagerduty: 0123456789abcdef0123456789abcdef
    server: https://events.eu.pagerduty.com
  - telegram: -1001234567890
    token: 123:abc
  - ntfy: https://ntfy.sh/ops/
    token: tk_abc
  - email: Ops <ops@example.com>
