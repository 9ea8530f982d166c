provider "aws" {
  region = "eu-west-1"
}

data "aws_subnets" "default" {
  filter {
    name   = "default-for-az"
    values = ["true"]
  }
}

resource "aws_docdb_subnet_group" "this" {
  name       = "documents"
  subnet_ids = data.aws_subnets.default.ids
}

resource "aws_docdb_cluster_parameter_group" "this" {
  name   = "documents"
  family = "docdb5.0"
}

# moto cannot delete it.
resource "aws_elasticache_subnet_group" "this" {
  name       = "caches"
  subnet_ids = data.aws_subnets.default.ids
}

# Not lost: moto gives it no nodes, so it never looks ready.
# moto cannot delete it.
resource "aws_elasticache_cluster" "this" {
  cluster_id      = "sessions-001"
  engine          = "memcached"
  node_type       = "cache.t3.micro"
  num_cache_nodes = 1
}

# moto does not make the members of a group, and the provider reads the first. So another cluster stands in for it.
# moto cannot delete it.
resource "aws_elasticache_replication_group" "this" {
  replication_group_id = trimsuffix(aws_elasticache_cluster.this.id, "-001")
  description          = "Sessions"
  node_type            = "cache.t3.micro"
  num_cache_clusters   = 1
}

resource "aws_redshift_subnet_group" "this" {
  name       = "warehouse"
  subnet_ids = data.aws_subnets.default.ids
}

# moto forgets which parameters are defaults.
resource "aws_redshift_parameter_group" "this" {
  name   = "warehouse"
  family = "redshift-1.0"
}

resource "aws_redshift_snapshot_copy_grant" "this" {
  snapshot_copy_grant_name = "copies"
}

resource "aws_memorydb_subnet_group" "this" {
  name       = "memory"
  subnet_ids = data.aws_subnets.default.ids
}

# moto cannot delete it.
resource "aws_memorydb_cluster" "this" {
  name      = "memory"
  acl_name  = "open-access"
  node_type = "db.t4g.small"
}
