provider "aws" {
  region = "eu-west-1"
}

resource "aws_security_group" "unmanaged" {
  name = "unmanaged"
}

resource "aws_security_group" "managed" {
  name   = "managed"
  egress = []
}
