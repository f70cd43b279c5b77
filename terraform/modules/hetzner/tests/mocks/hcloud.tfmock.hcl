# Hetzner's ids are numbers.
mock_resource "hcloud_firewall" {
  defaults = { id = "11" }
}

mock_resource "hcloud_primary_ip" {
  defaults = { id = 12, ip_address = "192.0.2.3", ip_network = "2001:db8:c::/64" }
}
