provider "aws" {
  region = "eu-west-1"
}

locals {
  role = "arn:aws:iam::123456789012:role/containers"
}

resource "aws_ecr_repository" "this" {
  name = "shop"
}

resource "aws_ecr_lifecycle_policy" "this" {
  repository = aws_ecr_repository.this.name
  policy = jsonencode({
    rules = [{
      rulePriority = 1
      selection    = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 10 }
      action       = { type = "expire" }
    }]
  })
}

resource "aws_ecr_repository_policy" "this" {
  repository = aws_ecr_repository.this.name
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Sid = "Pull", Effect = "Allow", Principal = "*", Action = "ecr:BatchGetImage" }]
  })
}

resource "aws_ecr_registry_policy" "this" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Sid = "Copy", Effect = "Allow", Principal = { AWS = local.role }, Action = "ecr:ReplicateImage", Resource = "*" }]
  })
}

resource "aws_ecr_registry_scanning_configuration" "this" {
  scan_type = "BASIC"
}

resource "aws_ecr_replication_configuration" "this" {
  replication_configuration {
    rule {
      destination {
        region      = "eu-west-2"
        registry_id = "123456789012"
      }
    }
  }
}

resource "aws_ecs_cluster" "this" {
  name = "shop"
}

resource "aws_ecs_cluster_capacity_providers" "this" {
  cluster_name       = aws_ecs_cluster.this.name
  capacity_providers = ["FARGATE"]
}

resource "aws_ecs_capacity_provider" "this" {
  name = "machines"

  auto_scaling_group_provider {
    auto_scaling_group_arn = "arn:aws:autoscaling:eu-west-1:123456789012:autoScalingGroup:1:autoScalingGroupName/machines"
  }
}

resource "aws_ecs_task_definition" "this" {
  for_each = toset(["web", "worker"])

  family                = each.key
  container_definitions = jsonencode([{ name = "main", image = "shop", memory = 128 }])
  tags                  = { Name = "shop" }
}

# Not lost: it is there for the services.
resource "aws_default_subnet" "this" {
  availability_zone = "eu-west-1a"
}

# Not lost: it is there for the services.
resource "aws_security_group" "this" {
  name = "services"
}

resource "aws_ecs_service" "this" {
  for_each = aws_ecs_task_definition.this

  name            = each.key
  cluster         = aws_ecs_cluster.this.name
  task_definition = each.value.arn

  network_configuration {
    subnets         = [aws_default_subnet.this.id]
    security_groups = [aws_security_group.this.id]
  }
}

# Not lost: it is there for its tag.
resource "aws_ecs_cluster" "tagged" {
  name = "tagged"

  lifecycle {
    ignore_changes = [tags, tags_all]
  }
}

resource "aws_ecs_tag" "this" {
  resource_arn = aws_ecs_cluster.tagged.arn
  key          = "Team"
  value        = "shop"
}

resource "aws_appautoscaling_policy" "this" {
  name               = "reads"
  policy_type        = "TargetTrackingScaling"
  service_namespace  = "dynamodb"
  resource_id        = "table/orders"
  scalable_dimension = "dynamodb:table:ReadCapacityUnits"

  target_tracking_scaling_policy_configuration {
    target_value = 70

    predefined_metric_specification {
      predefined_metric_type = "DynamoDBReadCapacityUtilization"
    }
  }
}

resource "aws_appautoscaling_scheduled_action" "this" {
  name               = "mornings"
  schedule           = "cron(0 6 * * ? *)"
  service_namespace  = "dynamodb"
  resource_id        = "table/orders"
  scalable_dimension = "dynamodb:table:ReadCapacityUnits"

  scalable_target_action {
    min_capacity = 2
    max_capacity = 4
  }
}

# Not lost: it is only offered.
resource "aws_service_discovery_http_namespace" "this" {
  name = "shop"
}

# Not lost: it is only offered.
resource "aws_service_discovery_service" "this" {
  name         = "web"
  namespace_id = aws_service_discovery_http_namespace.this.id
}

resource "aws_service_discovery_instance" "this" {
  service_id  = aws_service_discovery_service.this.id
  instance_id = "first"
  attributes  = { AWS_INSTANCE_IPV4 = "10.0.0.1" }
}
