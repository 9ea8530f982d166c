lookup "aws_lambda_alias" {
  import_id = "${planned.function_name}/${planned.name}"
}

# A function can be given by its name or its ARN. A read keeps the planned form, and an import does not.
lookup "aws_lambda_permission" {
  when    = planned.statement_id != null
  read    = { id = planned.statement_id }
  id_form = "FUNCTION_NAME[:QUALIFIER]/STATEMENT_ID"
}

# The list fails while the function has no permission at all, so the first one is only offered.
lookup "aws_lambda_permission" {
  list {}
  id_form = "FUNCTION_NAME[:QUALIFIER]/STATEMENT_ID"
}

# A URL without authorization is opened to the public by later calls, which no plan shows.
lookup "aws_lambda_function_url" {
  import_id = join("/", compact([planned.function_name, planned.qualifier]))
  replace   = planned.authorization_type == "NONE"
}

# PutFunctionEventInvokeConfig overwrites.
lookup "aws_lambda_function_event_invoke_config" {
  import_id = join(":", compact([planned.function_name, planned.qualifier]))
  repeat    = true
}

# A queue or a stream is mapped to a function at most once. The planned function may be a name, an ARN or the end of one.
lookup "aws_lambda_event_source_mapping" {
  when = can(regex("^arn:[^:]+:(sqs|kinesis|dynamodb):", planned.event_source_arn))
  list {}
  match  = found.event_source_arn == planned.event_source_arn && endswith(found.function_arn, trimprefix(":${planned.function_name}", ":arn"))
  unique = true
  ready  = !contains(["Creating", "Enabling", "Disabling"], found.state)
}

# The provider reads only the first statement of a version's policy. Lambda refuses a second with the same id.
lookup "aws_lambda_layer_version_permission" {
  import_id = "${planned.layer_name},${planned.version_number}"
  match     = found.statement_id == planned.statement_id
}

lookup "aws_lambda_provisioned_concurrency_config" {
  import_id  = "${planned.function_name},${planned.qualifier}"
  offer_only = true
}

lookup "aws_lambda_function_recursion_config" {
  import_id  = planned.function_name
  offer_only = true
}

lookup "aws_lambda_runtime_management_config" {
  import_id  = "${planned.function_name},${coalesce(planned.qualifier, "$LATEST")}"
  offer_only = true
}
