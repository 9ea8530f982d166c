# Instances, and what they are launched from and with.

# Others launch instances into the same subnet. The tags are set by the launch itself, so they must all be there, and
# the provider hides the tag that marks an instance of an Auto Scaling group.
lookup "aws_instance" {
  data "aws_instances" "found" {
    instance_state_names = ["pending", "running", "stopping", "stopped"]
    dynamic "filter" {
      for_each = compact([planned.subnet_id])
      content {
        name   = "subnet-id"
        values = [filter.value]
      }
    }
  }
  data "aws_instances" "scaled" {
    instance_state_names = ["pending", "running", "shutting-down", "terminated", "stopping", "stopped"]
    filter {
      name   = "tag-key"
      values = ["aws:autoscaling:groupName"]
    }
  }
  import_ids = setsubtract(data.aws_instances.found.ids, data.aws_instances.scaled.ids)
  match = (
    length(setsubtract(try(keys(planned.tags_all), []), try(keys(found.tags_all), []))) == 0
    && found.instance_type == coalesce(planned.instance_type, found.instance_type)
  )
  ready = found.instance_state != "pending"
}

lookup "aws_ec2_instance_state" {
  repeat    = true
  import_id = planned.instance_id
}

lookup "aws_ec2_tag" {
  repeat    = true
  import_id = "${planned.resource_id},${planned.key}"
}

# Listing by a name that is not there is an error, but filtering by it is not.
lookup "aws_launch_template" {
  when = planned.name != null
  list {
    filter {
      name   = "launch-template-name"
      values = [planned.name]
    }
  }
  unique = true
}

lookup "aws_launch_template" {
  list {}
  match = startswith(found.name, coalesce(planned.name_prefix, "terraform-"))
}

lookup "aws_key_pair" {
  when      = planned.key_name != null
  import_id = planned.key_name
}

# Instances and AWS's own services make interfaces in the same subnet. Those are attached, or have a description.
lookup "aws_network_interface" {
  data "aws_network_interfaces" "found" {
    filter {
      name   = "subnet-id"
      values = [planned.subnet_id]
    }
  }
  import_ids = data.aws_network_interfaces.found.ids
  match = (
    compact([found.description]) == compact([planned.description])
    && alltrue([for it in found.attachment : contains(try(planned.attachment[*].instance, []), it.instance) && it.device_index != 0])
    && try(length(setsubtract(planned.private_ips, found.private_ips)) == 0, true)
  )
}

lookup "aws_network_interface_attachment" {
  data "aws_network_interface" "parent" {
    id = planned.network_interface_id
  }
  import_ids = data.aws_network_interface.parent.attachment[*].attachment_id
  unique     = true
  ready      = found.status != "attaching"
}

# Importing an attachment that is not there is an error.
lookup "aws_network_interface_sg_attachment" {
  read    = { id = "${planned.security_group_id}_${planned.network_interface_id}" }
  id_form = "INTERFACE_ID_GROUP_ID"
}

# The volumes that are launched with instances are in use. Nothing has attached this one yet.
lookup "aws_ebs_volume" {
  data "aws_ebs_volumes" "found" {
    filter {
      name   = "availability-zone"
      values = [planned.availability_zone]
    }
    filter {
      name   = "status"
      values = ["creating", "available"]
    }
  }
  data "aws_ebs_volumes" "creating" {
    filter {
      name   = "status"
      values = ["creating"]
    }
  }
  import_ids = data.aws_ebs_volumes.found.ids
  match      = contains([0, found.size], coalesce(planned.size, 0))
  ready      = !contains(data.aws_ebs_volumes.creating.ids, found.id)
}

lookup "aws_volume_attachment" {
  import_id = "${planned.device_name}:${planned.volume_id}:${planned.instance_id}"
}

lookup "aws_ebs_snapshot" {
  data "aws_ebs_snapshot_ids" "found" {
    owners = ["self"]
    filter {
      name   = "volume-id"
      values = [planned.volume_id]
    }
  }
  data "aws_ebs_snapshot_ids" "pending" {
    owners = ["self"]
    filter {
      name   = "status"
      values = ["pending"]
    }
  }
  import_ids = data.aws_ebs_snapshot_ids.found.ids
  match      = compact([found.description]) == compact([planned.description])
  ready      = !contains(data.aws_ebs_snapshot_ids.pending.ids, found.id)
}

lookup "aws_ebs_encryption_by_default" {
  repeat    = true
  import_id = "default"
}
