// Package packaging holds the release command and the systemd units. Its tests run what the units,
// the Dockerfile, compose.yaml and fly.toml say, against the built binary.
package packaging
