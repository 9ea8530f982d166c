provider "aws" {
  region = "eu-west-1"
}

data "aws_subnet" "default" {
  for_each = toset(["a", "b"])

  availability_zone = "eu-west-1${each.key}"
  default_for_az    = true
}

data "aws_ami_ids" "amazon" {
  owners = ["amazon"]
}

resource "aws_launch_template" "named" {
  name          = "named"
  image_id      = data.aws_ami_ids.amazon.ids[0]
  instance_type = "t3.micro"
}

# moto forgets that the tags are the template's own.
resource "aws_launch_template" "prefixed" {
  name_prefix   = "web-"
  image_id      = data.aws_ami_ids.amazon.ids[0]
  instance_type = "t3.micro"
  tags          = { Name = "web" }
}

resource "aws_launch_configuration" "this" {
  name          = "old"
  image_id      = data.aws_ami_ids.amazon.ids[0]
  instance_type = "t3.micro"
}

resource "aws_lb_target_group" "this" {
  name        = "web"
  target_type = "instance"
  vpc_id      = data.aws_subnet.default["a"].vpc_id
  protocol    = "HTTP"
  port        = 80
}

resource "aws_autoscaling_group" "named" {
  name                = "named"
  min_size            = 0
  max_size            = 1
  vpc_zone_identifier = [data.aws_subnet.default["a"].id]

  launch_template {
    id = aws_launch_template.named.id
  }

  initial_lifecycle_hook {
    name                 = "warm-up"
    lifecycle_transition = "autoscaling:EC2_INSTANCE_LAUNCHING"
  }

  lifecycle {
    ignore_changes = [tag]
  }
}

resource "aws_autoscaling_group" "prefixed" {
  name_prefix         = "web-"
  min_size            = 0
  max_size            = 1
  vpc_zone_identifier = [data.aws_subnet.default["a"].id]

  launch_template {
    id      = aws_launch_template.prefixed.id
    version = "$Latest"
  }

  tag {
    key                 = "Name"
    value               = "web"
    propagate_at_launch = true
  }
}

# moto forgets that the policy is enabled.
resource "aws_autoscaling_policy" "this" {
  autoscaling_group_name = aws_autoscaling_group.named.name
  name                   = "grow"
  adjustment_type        = "ChangeInCapacity"
  scaling_adjustment     = 1
}

resource "aws_autoscaling_schedule" "this" {
  autoscaling_group_name = aws_autoscaling_group.named.name
  scheduled_action_name  = "night"
  recurrence             = "0 20 * * *"
  min_size               = 0
  max_size               = 1
  desired_capacity       = 0
}

# moto forgets that the hook has no target.
resource "aws_autoscaling_lifecycle_hook" "this" {
  autoscaling_group_name = aws_autoscaling_group.named.name
  name                   = "drain"
  lifecycle_transition   = "autoscaling:EC2_INSTANCE_TERMINATING"
}

resource "aws_autoscaling_group_tag" "this" {
  autoscaling_group_name = aws_autoscaling_group.named.name

  tag {
    key                 = "Team"
    value               = "web"
    propagate_at_launch = false
  }
}

resource "aws_autoscaling_attachment" "this" {
  autoscaling_group_name = aws_autoscaling_group.named.name
  lb_target_group_arn    = aws_lb_target_group.this.arn
}
