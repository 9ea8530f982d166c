# ElastiCache keeps its names in lower case. The nodes of a cluster have no address until it can be used.
lookup "aws_elasticache_cluster" {
  import_id  = lower(planned.cluster_id)
  ready      = try(found.cache_nodes[0].address != "", false)
  offer_only = true
}

lookup "aws_elasticache_replication_group" {
  import_id = lower(planned.replication_group_id)
}

lookup "aws_elasticache_subnet_group" {
  import_id = lower(planned.name)
}

# A read waits for minutes for a user that is not there, which is too long for a look before the create.
lookup "aws_elasticache_user" {
  import_id  = planned.user_id
  offer_only = true
}

lookup "aws_elasticache_parameter_group" {
  import_id  = lower(planned.name)
  offer_only = true
}

lookup "aws_elasticache_serverless_cache" {
  import_id  = planned.name
  offer_only = true
}

lookup "aws_elasticache_user_group" {
  import_id  = planned.user_group_id
  offer_only = true
}

lookup "aws_elasticache_user_group_association" {
  import_id  = "${planned.user_group_id},${planned.user_id}"
  offer_only = true
}
