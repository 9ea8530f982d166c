lookup "aws_memorydb_cluster" {
  when      = planned.name != null
  import_id = planned.name
  ready     = try(found.cluster_endpoint[0].address != "", false)
}

lookup "aws_memorydb_subnet_group" {
  when      = planned.name != null
  import_id = planned.name
}

lookup "aws_memorydb_user" {
  import_id  = planned.user_name
  offer_only = true
}
