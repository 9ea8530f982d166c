provider "aws" {
  region = "eu-west-1"
}

resource "aws_kms_key" "this" {
  description         = "data"
  enable_key_rotation = true
  tags                = { Name = "data" }
}

resource "aws_kms_key" "shared" {
  tags = { Name = "shared" }
}

resource "aws_kms_alias" "named" {
  name          = "alias/data"
  target_key_id = aws_kms_key.this.key_id
}

resource "aws_kms_alias" "prefixed" {
  name_prefix   = "alias/data-"
  target_key_id = aws_kms_key.this.key_id
}

resource "aws_kms_key_policy" "this" {
  key_id = aws_kms_key.shared.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { AWS = "*" }, Action = "kms:*", Resource = "*" }]
  })
}

resource "aws_secretsmanager_secret" "named" {
  for_each = toset(["db", "db/admin"])

  name                    = each.key
  recovery_window_in_days = 0
}

resource "aws_secretsmanager_secret" "prefixed" {
  name_prefix             = "token-"
  recovery_window_in_days = 0
  tags                    = { Name = "token" }
}

resource "aws_secretsmanager_secret_version" "this" {
  secret_id     = aws_secretsmanager_secret.named["db"].id
  secret_string = "not-a-real-one"
}

resource "aws_secretsmanager_secret_version" "write_only" {
  secret_id                = aws_secretsmanager_secret.named["db/admin"].id
  secret_string_wo         = join("-", ["never", "stored"])
  secret_string_wo_version = 1
}

resource "aws_secretsmanager_secret_policy" "this" {
  secret_arn = aws_secretsmanager_secret.named["db"].arn
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { AWS = "arn:aws:iam::123456789012:root" }
      Action    = "secretsmanager:GetSecretValue"
      Resource  = "*"
    }]
  })
}

# moto cannot delete a rotation that has no function.
resource "aws_secretsmanager_secret_rotation" "this" {
  secret_id          = aws_secretsmanager_secret_version.this.secret_id
  rotate_immediately = false

  rotation_rules {
    automatically_after_days = 30
  }
}

resource "aws_ssm_parameter" "secure" {
  name  = "/app/password"
  type  = "SecureString"
  value = "not-a-real-one"
}

resource "aws_ssm_parameter" "write_only" {
  name             = "/app/token"
  type             = "SecureString"
  value_wo         = join("-", ["never", "stored"])
  value_wo_version = 1
}

resource "aws_ssm_parameter" "overwriting" {
  name           = "/app/colour"
  type           = "String"
  insecure_value = "blue"
  overwrite      = true
}

resource "aws_ssm_document" "this" {
  name          = "greet"
  document_type = "Command"
  content = jsonencode({
    schemaVersion = "2.2"
    description   = "Greets"
    mainSteps     = [{ action = "aws:runShellScript", name = "greet", inputs = { runCommand = ["echo hello"] } }]
  })
}

resource "aws_ssm_maintenance_window" "this" {
  name     = "weekly"
  schedule = "cron(0 4 ? * SUN *)"
  duration = 2
  cutoff   = 1
  tags     = { Name = "weekly" }
}

resource "aws_acm_certificate" "this" {
  domain_name       = "example.com"
  validation_method = "DNS"
  tags              = { Name = "example.com" }
}

resource "aws_acm_certificate_validation" "this" {
  certificate_arn = aws_acm_certificate.this.arn
}
