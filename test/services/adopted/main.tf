# Objects of many shapes, for which configuration is then generated.

resource "aws_vpc" "it" {
  cidr_block = "10.77.0.0/16"
  tags       = { Name = "adopted", "cost centre" = "$${7}" }
}

resource "aws_subnet" "it" {
  vpc_id     = aws_vpc.it.id
  cidr_block = "10.77.1.0/24"
  tags       = { Name = "adopted" }
}

resource "aws_internet_gateway" "it" {
  vpc_id = aws_vpc.it.id
}

resource "aws_security_group" "it" {
  name   = "adopted"
  vpc_id = aws_vpc.it.id

  ingress {
    from_port   = 443
    to_port     = 443
    protocol    = "tcp"
    cidr_blocks = ["10.0.0.0/8"]
  }
}

resource "aws_vpc_security_group_egress_rule" "it" {
  security_group_id = aws_security_group.it.id
  ip_protocol       = "tcp"
  from_port         = 53
  to_port           = 53
  cidr_ipv4         = "10.0.0.0/8"
}

resource "aws_iam_role" "it" {
  name = "adopted"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_iam_policy" "it" {
  name = "adopted"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = ["s3:GetObject"], Resource = "arn:aws:s3:::adopted/$${aws:username}/*" }]
  })
}

resource "aws_s3_bucket" "it" {
  bucket = "adopted"
}

resource "aws_sns_topic" "it" {
  name = "adopted"
}

resource "aws_dynamodb_table" "it" {
  name         = "adopted"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"

  attribute {
    name = "id"
    type = "S"
  }
}

resource "aws_cloudwatch_log_group" "it" {
  name              = "/adopted/app"
  retention_in_days = 7
}

resource "aws_cloudwatch_event_rule" "it" {
  name          = "adopted"
  event_pattern = jsonencode({ source = ["aws.ec2"] })
}

resource "aws_ecr_repository" "it" {
  name = "adopted"
}

resource "aws_ssm_parameter" "it" {
  name  = "/adopted/password"
  type  = "SecureString"
  value = "quince-nine"
}

resource "aws_secretsmanager_secret" "it" {
  name                    = "adopted"
  recovery_window_in_days = 0
}

resource "aws_secretsmanager_secret_version" "it" {
  secret_id     = aws_secretsmanager_secret.it.id
  secret_string = "quince-ten"
}
