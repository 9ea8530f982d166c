provider "aws" {
  region = "eu-west-1"
}

data "aws_subnet" "default" {
  for_each = toset(["a", "b"])

  availability_zone = "eu-west-1${each.key}"
  default_for_az    = true
}

data "aws_ami_ids" "amazon" {
  owners = ["amazon"]
}

resource "aws_instance" "this" {
  count = 2

  ami           = data.aws_ami_ids.amazon.ids[0]
  instance_type = "t3.micro"
  subnet_id     = data.aws_subnet.default["a"].id
  user_data     = "echo ${count.index}"
  tags          = { Name = "worker" }
}

resource "aws_ec2_instance_state" "this" {
  instance_id = aws_instance.this[0].id
  state       = "running"
}

resource "aws_ec2_tag" "this" {
  resource_id = data.aws_subnet.default["a"].id
  key         = "Tier"
  value       = "workers"
}

resource "aws_key_pair" "this" {
  key_name   = "deployer"
  public_key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINJa3uow+zOGQ+/RA45fzJeJ/TxFIEpcmigA/O7McrYH"
}

resource "aws_network_interface" "this" {
  count = 2

  subnet_id = data.aws_subnet.default["a"].id
  tags      = { Name = "spare" }
}

resource "aws_network_interface_attachment" "this" {
  instance_id          = aws_instance.this[0].id
  network_interface_id = aws_network_interface.this[0].id
  device_index         = 1
}

resource "aws_security_group" "this" {
  name = "spare"
}

resource "aws_network_interface_sg_attachment" "this" {
  network_interface_id = aws_network_interface.this[1].id
  security_group_id    = aws_security_group.this.id
}

resource "aws_eip" "this" {
  tags = { Name = "worker" }
}

resource "aws_eip_association" "this" {
  allocation_id = aws_eip.this.id
  instance_id   = aws_instance.this[1].id
}

resource "aws_ebs_volume" "this" {
  availability_zone = "eu-west-1a"
  size              = 1
  tags              = { Name = "data" }
}

resource "aws_volume_attachment" "this" {
  device_name = "/dev/sdh"
  volume_id   = aws_ebs_volume.this.id
  instance_id = aws_instance.this[0].id
}

resource "aws_ebs_snapshot" "this" {
  description = "before the upgrade"
  volume_id   = aws_ebs_volume.this.id
}

resource "aws_ebs_encryption_by_default" "this" {
  enabled = false
}
