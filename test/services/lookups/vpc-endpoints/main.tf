provider "aws" {
  region = "eu-west-1"
}

data "aws_vpc" "default" {
  default = true
}

data "aws_subnet" "default" {
  for_each = toset(["a", "b"])

  availability_zone = "eu-west-1${each.key}"
  default_for_az    = true
}

resource "aws_vpc_endpoint" "gateway" {
  vpc_id       = data.aws_vpc.default.id
  service_name = "com.amazonaws.eu-west-1.s3"
  tags         = { Name = "endpoint" }
}

resource "aws_vpc_endpoint" "interface" {
  vpc_id            = data.aws_vpc.default.id
  service_name      = "com.amazonaws.eu-west-1.sqs"
  vpc_endpoint_type = "Interface"
  tags              = { Name = "endpoint" }
}

resource "aws_security_group" "this" {
  name = "endpoint"
}

resource "aws_vpc_endpoint_policy" "this" {
  vpc_endpoint_id = aws_vpc_endpoint.gateway.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = "*", Action = "s3:GetObject", Resource = "*" }]
  })
}

resource "aws_vpc_endpoint_route_table_association" "this" {
  vpc_endpoint_id = aws_vpc_endpoint.gateway.id
  route_table_id  = data.aws_vpc.default.main_route_table_id
}

resource "aws_vpc_endpoint_subnet_association" "this" {
  vpc_endpoint_id = aws_vpc_endpoint.interface.id
  subnet_id       = data.aws_subnet.default["a"].id
}

resource "aws_vpc_endpoint_security_group_association" "this" {
  vpc_endpoint_id   = aws_vpc_endpoint.interface.id
  security_group_id = aws_security_group.this.id
}
