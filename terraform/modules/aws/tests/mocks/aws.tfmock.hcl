mock_data "aws_ec2_instance_type" {
  defaults = { supported_architectures = ["arm64"] }
}

mock_data "aws_ec2_instance_type_offerings" {
  defaults = { locations = ["us-east-1d", "us-east-1b"] }
}

mock_resource "aws_vpc" {
  defaults = { ipv6_cidr_block = "2001:db8:a::/56" }
}

mock_resource "aws_network_interface" {
  defaults = { ipv6_addresses = ["2001:db8:a::7"] }
}

mock_resource "aws_eip" {
  defaults = { public_ip = "192.0.2.1" }
}
