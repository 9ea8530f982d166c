# A child for each kind of built-in AWS cascade rule. Those named "kept" must have their own delete call.
# One is missing, since moto cannot list a scalable target's tags.

provider "aws" {
  region = "eu-west-1"
}

resource "aws_vpc" "this" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "this" {
  vpc_id     = aws_vpc.this.id
  cidr_block = "10.0.1.0/24"
}

resource "aws_internet_gateway" "this" {
  vpc_id = aws_vpc.this.id
}

resource "aws_route_table" "this" {
  vpc_id = aws_vpc.this.id
}

resource "aws_route" "covered" {
  route_table_id         = aws_route_table.this.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.this.id
}

resource "aws_security_group" "this" {
  count = 2

  vpc_id = aws_vpc.this.id
}

resource "aws_security_group_rule" "covered" {
  type              = "ingress"
  security_group_id = aws_security_group.this[0].id
  self              = true
  protocol          = "tcp"
  from_port         = 22
  to_port           = 22
}

resource "aws_vpc_security_group_egress_rule" "covered" {
  security_group_id = aws_security_group.this[0].id
  cidr_ipv4         = "10.0.0.0/8"
  ip_protocol       = "-1"
}

resource "aws_vpc_security_group_ingress_rule" "kept" {
  count = 2

  security_group_id            = aws_security_group.this[count.index].id
  referenced_security_group_id = aws_security_group.this[1 - count.index].id
  ip_protocol                  = "tcp"
  from_port                    = 80
  to_port                      = 80
}

resource "aws_sns_topic" "this" {}

resource "aws_sns_topic_subscription" "kept" {
  topic_arn = aws_sns_topic.this.arn
  protocol  = "sqs"
  endpoint  = "arn:aws:sqs:eu-west-1:123456789012:inbox"
}

resource "aws_iam_role" "this" {
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}

resource "aws_lambda_function" "this" {
  function_name = "cascade"
  role          = aws_iam_role.this.arn
  package_type  = "Image"
  image_uri     = "123456789012.dkr.ecr.eu-west-1.amazonaws.com/cascade:1"
}

resource "aws_lambda_alias" "covered" {
  for_each = { name = aws_lambda_function.this.function_name, arn = aws_lambda_function.this.arn }

  name             = each.key
  function_name    = each.value
  function_version = "$LATEST"
}

resource "aws_launch_template" "this" {
  image_id      = "ami-12c6146b"
  instance_type = "t3.micro"
}

resource "aws_autoscaling_group" "this" {
  min_size            = 0
  max_size            = 0
  vpc_zone_identifier = [aws_subnet.this.id]
  force_delete        = true

  launch_template {
    id = aws_launch_template.this.id
  }
}

resource "aws_autoscaling_policy" "covered" {
  name                   = "track"
  autoscaling_group_name = aws_autoscaling_group.this.name
  policy_type            = "TargetTrackingScaling"

  target_tracking_configuration {
    target_value = 50

    predefined_metric_specification {
      predefined_metric_type = "ASGAverageCPUUtilization"
    }
  }
}

resource "aws_autoscaling_policy" "kept" {
  name                   = "up"
  autoscaling_group_name = aws_autoscaling_group.this.name
  adjustment_type        = "ChangeInCapacity"
  scaling_adjustment     = 1
}

resource "aws_glue_catalog_database" "this" {
  name = "cascade"
}

resource "aws_glue_catalog_table" "kept" {
  name          = "events"
  database_name = aws_glue_catalog_database.this.name
}

resource "aws_dynamodb_table" "this" {
  name         = "cascade"
  hash_key     = "key"
  billing_mode = "PAY_PER_REQUEST"

  attribute {
    name = "key"
    type = "S"
  }
}

resource "aws_dynamodb_table_item" "covered" {
  table_name = aws_dynamodb_table.this.name
  hash_key   = "key"
  item       = jsonencode({ key = { S = "a" } })
}
