provider "aws" {
  region = "eu-west-1"
}

data "archive_file" "code" {
  type                    = "zip"
  source_content          = "def handle(event, context): pass"
  source_content_filename = "main.py"
  output_path             = "code.zip"
}

# Not lost: it is there for the function.
resource "aws_iam_role" "this" {
  name = "function"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { Service = "lambda.amazonaws.com" }, Action = "sts:AssumeRole" }]
  })
}

# Not lost: it is there as a source of events.
resource "aws_dynamodb_table" "this" {
  name             = "orders"
  billing_mode     = "PAY_PER_REQUEST"
  hash_key         = "id"
  stream_enabled   = true
  stream_view_type = "KEYS_ONLY"

  attribute {
    name = "id"
    type = "S"
  }
}

resource "aws_lambda_function" "this" {
  function_name    = "handler"
  role             = aws_iam_role.this.arn
  runtime          = "python3.12"
  handler          = "main.handle"
  filename         = data.archive_file.code.output_path
  source_code_hash = data.archive_file.code.output_base64sha256
}

resource "aws_lambda_alias" "this" {
  name             = "live"
  function_name    = aws_lambda_function.this.function_name
  function_version = "$LATEST"
}

resource "aws_lambda_permission" "named" {
  for_each = { name = aws_lambda_function.this.function_name, arn = aws_lambda_function.this.arn }

  statement_id  = "by-${each.key}"
  function_name = each.value
  action        = "lambda:InvokeFunction"
  principal     = "events.amazonaws.com"
}

resource "aws_lambda_permission" "generated" {
  for_each = { sns = aws_lambda_function.this.function_name, s3 = aws_lambda_function.this.arn }

  function_name = each.value
  action        = "lambda:InvokeFunction"
  principal     = "${each.key}.amazonaws.com"

  # The provider's list fails while a function has no permission at all.
  depends_on = [aws_lambda_permission.named]
}

resource "aws_lambda_function_url" "this" {
  function_name      = aws_lambda_function.this.function_name
  authorization_type = "NONE"
}

resource "aws_lambda_function_event_invoke_config" "this" {
  function_name          = aws_lambda_function.this.function_name
  maximum_retry_attempts = 1
}

resource "aws_lambda_event_source_mapping" "this" {
  function_name     = aws_lambda_function.this.function_name
  event_source_arn  = aws_dynamodb_table.this.stream_arn
  starting_position = "LATEST"
}

# Not lost: nothing ties a new version to its create, so it is only offered.
resource "aws_lambda_layer_version" "this" {
  layer_name = "shared"
  filename   = data.archive_file.code.output_path
}

resource "aws_lambda_layer_version_permission" "this" {
  layer_name     = aws_lambda_layer_version.this.layer_name
  version_number = aws_lambda_layer_version.this.version
  statement_id   = "partner"
  action         = "lambda:GetLayerVersion"
  principal      = "*"
}
