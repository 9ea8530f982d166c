lookup "aws_ecs_cluster" {
  import_id = planned.name
}

# PutClusterCapacityProviders overwrites the cluster's whole list.
lookup "aws_ecs_cluster_capacity_providers" {
  import_id = planned.cluster_name
  repeat    = true
}

lookup "aws_ecs_capacity_provider" {
  data "aws_caller_identity" "this" {}
  data "aws_partition" "this" {}
  import_id = "arn:${data.aws_partition.this.partition}:ecs:${planned.region}:${data.aws_caller_identity.this.account_id}:capacity-provider/${planned.name}"
}

# Reading a service that is missing takes two minutes, and listing its cluster's services does not.
lookup "aws_ecs_service" {
  list {
    cluster = coalesce(planned.cluster, "default")
  }
  match   = found.name == planned.name
  unique  = true
  id_form = "CLUSTER_NAME/NAME"
}

# Each create makes a new revision, and the id of a task definition is only its family.
lookup "aws_ecs_task_definition" {
  list {}
  match   = found.family == planned.family
  id_form = "ARN"
}

# TagResource overwrites the tag of the same key.
lookup "aws_ecs_tag" {
  import_id = "${planned.resource_arn},${planned.key}"
  repeat    = true
}

lookup "aws_ecs_task_set" {
  id_form    = "TASK_SET_ID,SERVICE,CLUSTER"
  offer_only = true
}
