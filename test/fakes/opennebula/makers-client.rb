# Takes a VM through its life with OpenNebula's own Ruby client. check.ts runs this against the stand-in.
# OneFlow is another service, and needs gems that Debian lacks.
$LOADED_FEATURES << 'opennebula/flow.rb'
require 'opennebula'
include OpenNebula

def ok(result)
  abort result.message if OpenNebula.is_error?(result)
  result
end

def expect(actual, wanted)
  abort "Expected #{wanted.inspect}, not #{actual.inspect}" unless actual == wanted
end

def await(what)
  abort "Never saw #{what}" unless 20.times.any? { yield }
end

def reach(vm, state)
  await(state) { ok(vm.info) || [vm.state_str, vm.lcm_state_str].include?(state) }
end

def named(pool, name)
  ok(pool.info_all)
  pool.find { |item| item.name == name } or abort "#{name} is not listed"
end

endpoint = ENV.fetch('ONE_XMLRPC')
client = Client.new(nil, endpoint)
user = User.new_with_id(User::SELF, client)
ok(user.info)
expect(user.name, 'ada')
expect(User.new_with_id(User::SELF, Client.new('ada:wrong', endpoint)).info.errno, Error::EAUTHENTICATION)
expect(VirtualMachine.new_with_id(999, client).info.errno, Error::ENO_EXISTS)
expect(named(ImagePool.new(client), 'debian-13').state_str, 'READY')

group = SecurityGroup.new(SecurityGroup.build_xml, client)
ok(group.allocate('<T><NAME>g</NAME><RULE><PROTOCOL>ALL</PROTOCOL><RULE_TYPE>OUTBOUND</RULE_TYPE></RULE></T>'))
range = '<T><AR><TYPE>IP4</TYPE><IP>10.9.0.4</IP><SIZE>9</SIZE></AR></T>'
vnet = VirtualNetwork.new_with_id(ok(named(VNTemplatePool.new(client), 'private').instantiate('n', range)), client)
await('READY') { ok(vnet.info) || vnet.state_str == 'READY' }
expect(named(VirtualNetworkPool.new(client), 'n').id, vnet.id)

nic = "<NIC><NETWORK_ID>#{vnet.id}</NETWORK_ID><SECURITY_GROUPS>#{group.id}</SECURITY_GROUPS></NIC>"
id = ok(named(TemplatePool.new(client), 'worker').instantiate('a', false, "<T><MARK>x</MARK>#{nic}</T>"))
vm = VirtualMachine.new_with_id(id, client)
reach(vm, 'RUNNING')
expect([vm['USER_TEMPLATE/MARK'], vm['TEMPLATE/NIC/IP']], ['x', '10.9.0.4'])
expect([vnet.delete.errno, group.delete.errno, vm.resume.errno], [Error::EACTION] * 3)

other = VirtualMachine.new(VirtualMachine.build_xml, client)
ok(other.allocate('<T><NAME>b</NAME><CPU>1</CPU><MEMORY>64</MEMORY></T>', true))
reach(other, 'HOLD')
pool = VirtualMachinePool.new(client)
ok(pool.info_search(who: Pool::INFO_MINE, start_id: 1, end_id: -2, extended: true))
expect(pool.map(&:name), ['a'])

store = DatastorePool.new(client).tap { |stores| ok(stores.info) }.find { |each| each.type_str == 'IMAGE' }
image = Image.new(Image.build_xml, client)
ok(image.allocate('<T><NAME>d</NAME><TYPE>DATABLOCK</TYPE><SIZE>1024</SIZE><PERSISTENT>YES</PERSISTENT></T>', store.id))
await('READY') { ok(image.info) || image.state_str == 'READY' }
[image, vm].each do |each|
  ok(each.rename('e'))
  ok(each.update('<T><MORE>y</MORE></T>', true))
end
ok(vm.disk_attach("<T><DISK><IMAGE_ID>#{image.id}</IMAGE_ID></DISK></T>"))
%w[HOTPLUG RUNNING].each { |state| reach(vm, state) }
ok(image.info)
expect([image.type_str, image.state_str, image.delete.errno], ['DATABLOCK', 'USED_PERS', Error::EACTION])
expect([vm.name, vm['USER_TEMPLATE/MARK'], vm['USER_TEMPLATE/MORE']], %w[e x y])
disk = vm["TEMPLATE/DISK[IMAGE_ID=#{image.id}]/DISK_ID"].to_i
ok(vm.disk_resize(disk, 2048))
%w[DISK_RESIZE RUNNING].each { |state| reach(vm, state) }
ok(vm.disk_detach(disk))
reach(vm, 'RUNNING')
ok(image.delete)
ok(image.info)
expect([image.state_str, image['SIZE']], %w[DELETE 2048])
ok(group.update('<T><DESCRIPTION>y</DESCRIPTION></T>', true))

{ reboot: 'RUNNING', poweroff: 'POWEROFF', undeploy: 'UNDEPLOYED', resume: 'RUNNING' }.each do |action, state|
  ok(vm.public_send(action))
  reach(vm, state)
  ok(vm.resize('<T><MEMORY>128</MEMORY></T>', true)) if action == :undeploy
end
expect(vm['TEMPLATE/MEMORY'], '128')
[vm, other].each do |each|
  ok(each.terminate(true))
  reach(each, 'DONE')
end
ok(vnet.delete)
ok(named(SecurityGroupPool.new(client), 'g').delete)
