provider "aws" {
  region = "eu-west-1"
}

data "aws_subnets" "default" {
  filter {
    name   = "default-for-az"
    values = ["true"]
  }
}

resource "aws_db_subnet_group" "named" {
  name       = "named"
  subnet_ids = data.aws_subnets.default.ids
}

resource "aws_db_subnet_group" "prefixed" {
  name_prefix = "prefixed-"
  subnet_ids  = data.aws_subnets.default.ids
  tags        = { Name = "prefixed" }
}

resource "aws_db_parameter_group" "this" {
  name   = "tuned"
  family = "postgres16"
}

resource "aws_rds_cluster_parameter_group" "this" {
  name   = "tuned"
  family = "aurora-postgresql16"
}

resource "aws_db_option_group" "this" {
  name                 = "options"
  engine_name          = "mysql"
  major_engine_version = "8.0"
}

# moto gives every instance the same id, so each of these has a region to itself.
resource "aws_db_instance" "named" {
  region              = "eu-west-2"
  identifier          = "named"
  engine              = "postgres"
  instance_class      = "db.t3.micro"
  allocated_storage   = 20
  username            = "owner"
  password            = "not-a-real-one"
  skip_final_snapshot = true
}

resource "aws_db_instance" "prefixed" {
  region              = "eu-west-3"
  identifier_prefix   = "prefixed-"
  engine              = "postgres"
  instance_class      = "db.t3.micro"
  allocated_storage   = 20
  username            = "owner"
  password            = "not-a-real-one"
  skip_final_snapshot = true
  tags                = { Name = "prefixed" }
}

resource "aws_rds_cluster" "named" {
  cluster_identifier  = "named"
  engine              = "aurora-postgresql"
  master_username     = "owner"
  master_password     = "not-a-real-one"
  skip_final_snapshot = true
}

resource "aws_rds_cluster" "generated" {
  engine              = "aurora-postgresql"
  master_username     = "owner"
  master_password     = "not-a-real-one"
  skip_final_snapshot = true
  tags                = { Name = "generated" }
}

resource "aws_rds_cluster_instance" "this" {
  for_each = { named = "writer", generated = null }

  identifier         = each.value
  cluster_identifier = aws_rds_cluster.named.id
  engine             = "aurora-postgresql"
  instance_class     = "db.r6g.large"
}

resource "aws_rds_global_cluster" "this" {
  global_cluster_identifier = "world"
  engine                    = "aurora-postgresql"
}

resource "aws_db_event_subscription" "this" {
  name      = "events"
  sns_topic = "arn:aws:sns:eu-west-1:123456789012:events"
}

# moto cannot delete an association.
resource "aws_db_instance_role_association" "this" {
  region                 = aws_db_instance.named.region
  db_instance_identifier = aws_db_instance.named.identifier
  feature_name           = "s3Import"
  role_arn               = "arn:aws:iam::123456789012:role/import"
}

# moto cannot delete an association.
resource "aws_rds_cluster_role_association" "this" {
  db_cluster_identifier = aws_rds_cluster.named.id
  feature_name          = "s3Import"
  role_arn              = "arn:aws:iam::123456789012:role/import"
}

resource "aws_db_snapshot" "this" {
  region                 = aws_db_instance.named.region
  db_instance_identifier = aws_db_instance.named.identifier
  db_snapshot_identifier = "first"
}

resource "aws_db_cluster_snapshot" "this" {
  db_cluster_identifier          = aws_rds_cluster.named.id
  db_cluster_snapshot_identifier = "first"
}

resource "aws_db_proxy" "this" {
  name           = "pool"
  engine_family  = "POSTGRESQL"
  role_arn       = "arn:aws:iam::123456789012:role/proxy"
  vpc_subnet_ids = data.aws_subnets.default.ids

  auth {
    secret_arn = "arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-abcdef"
  }
}

resource "aws_db_proxy_default_target_group" "this" {
  db_proxy_name = aws_db_proxy.this.name

  connection_pool_config {
    max_connections_percent = 90
  }
}

resource "aws_db_proxy_target" "this" {
  db_proxy_name         = aws_db_proxy.this.name
  target_group_name     = "default"
  db_cluster_identifier = aws_rds_cluster.named.id
}
