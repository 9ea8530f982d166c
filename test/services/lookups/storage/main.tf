provider "aws" {
  region = "eu-west-1"
}

resource "aws_efs_file_system" "this" {
  tags = { Name = "shared" }

  lifecycle_policy {
    transition_to_ia = "AFTER_30_DAYS"
  }
}

resource "aws_efs_access_point" "this" {
  for_each = toset(["/a", "/b"])

  file_system_id = aws_efs_file_system.this.id

  root_directory {
    path = each.key
  }
}

# moto cannot delete a policy.
resource "aws_efs_file_system_policy" "this" {
  file_system_id = aws_efs_file_system.this.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { AWS = "*" }, Action = "elasticfilesystem:ClientMount" }]
  })
}

resource "aws_backup_vault" "this" {
  name = "nightly"
}

resource "aws_backup_vault_lock_configuration" "this" {
  backup_vault_name  = aws_backup_vault.this.name
  min_retention_days = 7
}

resource "aws_backup_report_plan" "this" {
  name = "jobs"

  report_delivery_channel {
    s3_bucket_name = "reports"
  }

  report_setting {
    report_template = "BACKUP_JOB_REPORT"
  }
}

resource "aws_dynamodb_table" "this" {
  name         = "parcels"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "parcel"
  range_key    = "seen_at"

  attribute {
    name = "parcel"
    type = "S"
  }

  attribute {
    name = "seen_at"
    type = "N"
  }

  ttl {
    enabled        = true
    attribute_name = "expires"
  }
}

resource "aws_dynamodb_table_item" "this" {
  count = 2

  table_name = aws_dynamodb_table.this.name
  hash_key   = aws_dynamodb_table.this.hash_key
  range_key  = aws_dynamodb_table.this.range_key
  item       = jsonencode({ parcel = { S = "first" }, seen_at = { N = tostring(count.index) }, depot = { S = "north" } })
}

resource "aws_dynamodb_resource_policy" "this" {
  resource_arn = aws_dynamodb_table.this.arn
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { AWS = "arn:aws:iam::123456789012:root" }
      Action    = "dynamodb:GetItem"
      Resource  = aws_dynamodb_table.this.arn
    }]
  })
}

resource "aws_glue_catalog_database" "this" {
  name = "parcels"
}

resource "aws_glue_catalog_table" "this" {
  database_name = aws_glue_catalog_database.this.name
  name          = "scans"
}

resource "aws_glue_crawler" "this" {
  name          = "scans"
  database_name = "parcels"
  role          = "crawler"

  s3_target {
    path = "s3://scans"
  }
}

resource "aws_glue_job" "this" {
  name            = "sort"
  execution_class = "STANDARD"
  role_arn        = "arn:aws:iam::123456789012:role/job"

  command {
    script_location = "s3://scripts/sort.py"
  }
}

# moto forgets that it is enabled.
resource "aws_glue_trigger" "this" {
  name = "sort"
  type = "ON_DEMAND"

  actions {
    job_name = aws_glue_job.this.name
  }
}

resource "aws_glue_workflow" "this" {
  name = "nightly"
}

resource "aws_glue_registry" "this" {
  registry_name = "events"
}

resource "aws_glue_security_configuration" "this" {
  name = "plain"

  encryption_configuration {
    cloudwatch_encryption {}
    job_bookmarks_encryption {}
    s3_encryption {}
  }
}

resource "aws_athena_workgroup" "this" {
  name = "analysts"
  tags = { Name = "analysts" }

  configuration {
    publish_cloudwatch_metrics_enabled = false
  }
}
