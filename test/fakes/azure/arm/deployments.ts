import { createHash, randomUUID } from 'node:crypto';
import { types } from './kind.ts';
import { checkTags } from './lifecycle.ts';
import { begin, resultLater } from './operations.ts';
import { page } from './paging.ts';
import { isActive, rollOut } from './rollout.ts';
import { inGroup, inSubscription, route } from './route.ts';
import { readTemplate } from './template.ts';
import { whatIf } from './what-if.ts';
import { ok, refusalOf, refuse, same, type Call, type Reply } from './wire.ts';
import { nameOf, type Resource, type World } from './world.ts';

const idOf = ({ path }: Call) => path.replace(/\/deployments\/([^/]+).*/i, '/deployments/$1');

const hashOf = (template: unknown) =>
  createHash('sha256').update(JSON.stringify(template)).digest().readBigUInt64BE().toString();

function named(world: World, call: Call): Resource {
  const id = idOf(call);
  world.group(id);
  return world.find(id) ?? refuse(404, 'DeploymentNotFound', `Deployment '${nameOf(id)}' could not be found.`);
}

/** ARM holds a whole template against the policies before it makes any of it. */
function enforcePolicies(world: World, resources: Resource[]): void {
  const details = resources.flatMap(
    (it) => refusalOf(() => world.faults.subscription.enforcePolicies(it))?.problem ?? [],
  );
  if (details.length > 0)
    refuse(400, 'InvalidTemplateDeployment', 'The template deployment failed because of policy violation.', {
      details,
    });
}

/** Takes only a template that makes one group, and then fills it. The group is there just while its contents are read. */
function validateAtSubscription(world: World, call: Call): Reply {
  const [group, nested] = call.body.properties.template.resources;
  const id = `${call.path.split('/').slice(0, 3).join('/')}/resourceGroups/${group.name}`;
  const validate = () => {
    enforcePolicies(world, [{ ...group, id }]);
    if (nested.resourceGroup !== group.name) refuse(501, 'NotInTheStandIn', 'The deployment is for another group.');
    const isNew = !world.find(id);
    if (isNew) world.save({ ...group, id, properties: {} });
    try {
      read(world, { ...call, path: `${id}/providers/${types.deployment}/${nested.name}`, body: nested });
    } finally {
      if (isNew) world.drop(id);
    }
    return { name: nameOf(idOf(call)), properties: { provisioningState: 'Succeeded' } };
  };
  // Azure answers either way.
  return world.faults.subscription.requiredTags.length > 0 ? resultLater(call, begin(world, validate)) : ok(validate());
}

function read(world: World, call: Call) {
  const { properties, tags } = call.body;
  const [group, name] = [world.group(call.path), nameOf(idOf(call))];
  const id = `${group.id}/providers/${types.deployment}/${name}`;
  if (!/^[\w().-]{1,64}$/.test(name)) refuse(400, 'InvalidDeployment', `The deployment name '${name}' is invalid.`);
  if (!['Incremental', 'Complete'].some((mode) => same(mode, properties?.mode)))
    refuse(400, 'InvalidRequestContent', 'The mode of a deployment must be Incremental or Complete.');
  checkTags(tags);
  const template = readTemplate(world, id, properties);
  enforcePolicies(
    world,
    template.planned.map((it) => ({ ...it.preview, id: it.id })),
  );
  const state = { provisioningState: 'Accepted', timestamp: new Date().toISOString(), correlationId: randomUUID() };
  const shown = {
    mode: properties.mode,
    parameters: template.parameters,
    templateHash: hashOf(properties.template),
    ...state,
  };
  return { template, deployment: { id, name, type: types.deployment, tags, properties: shown } };
}

function refuseIfActive(deployment?: Resource): void {
  if (deployment && isActive(deployment))
    refuse(409, 'DeploymentActive', `The deployment '${deployment.name}' is still active.`);
}

function deploy(world: World, call: Call): Reply {
  const { template, deployment } = read(world, call);
  const old = world.find(deployment.id);
  refuseIfActive(old);
  world.save(deployment);
  world.notes(deployment.id).source = call.body.properties.template;
  rollOut(world, deployment, template);
  const status = new URL(call.url);
  status.pathname += `/operationStatuses/${deployment.properties.correlationId}`;
  return { status: old ? 200 : 201, headers: { 'azure-asyncoperation': status.href }, body: deployment };
}

const all = `${inGroup}/providers/${types.deployment}`;
const one = `${all}/{}`;

export const deploymentRoutes = [
  route(
    'Deployments_CalculateTemplateHash',
    'POST /providers/Microsoft.Resources/calculateTemplateHash',
    (_, { body }) => ok({ minifiedTemplate: JSON.stringify(body), templateHash: hashOf(body) }),
  ),
  route('Deployments_CreateOrUpdate', `PUT ${one}`, deploy),
  route('Deployments_Get', `GET ${one}`, (world, call) => ok(named(world, call))),
  route('Deployments_CheckExistence', `HEAD ${one}`, (world, { path }) => ({ status: world.find(path) ? 204 : 404 })),
  route('Deployments_ListByResourceGroup', `GET ${all}`, (world, call) =>
    page(world, call, world.list(world.group(call.path).id, types.deployment)),
  ),
  route('Operations_Get', `GET ${one}/operationStatuses/{}`, (world, call) => {
    const { provisioningState, error } = named(world, call).properties;
    return ok({ status: provisioningState, error });
  }),
  route(
    'DeploymentOperations_List',
    `GET ${inGroup}(/providers/Microsoft.Resources)?/deployments/{name}/operations`,
    (world, call, { name }) => {
      const { id } = named(world, {
        ...call,
        path: `${world.group(call.path).id}/providers/${types.deployment}/${name}`,
      });
      return page(world, call, [...world.notes(id).entries.values()]);
    },
  ),
  route('Deployments_Validate', `POST ${one}/validate`, (world, call) => {
    const { template, deployment } = read(world, call);
    const validatedResources = template.planned.map(({ id }) => ({ id }));
    const properties = { ...deployment.properties, provisioningState: 'Succeeded', validatedResources };
    return ok({ ...deployment, tags: undefined, properties });
  }),
  route(
    'Deployments_ValidateAtSubscriptionScope',
    `POST ${inSubscription}/providers/${types.deployment}/{}/validate`,
    validateAtSubscription,
  ),
  route('Deployments_WhatIf', `POST ${one}/whatIf`, (world, call) => {
    const { template, deployment } = read(world, call);
    const operation = begin(world, () => whatIf(world, deployment.id, template, deployment.properties.mode));
    return resultLater(call, operation);
  }),
  route('Deployments_ExportTemplate', `POST ${one}/exportTemplate`, (world, call) =>
    ok({ template: world.notes(named(world, call).id).source }),
  ),
  route('Deployments_Cancel', `POST ${one}/cancel`, (world, call) => {
    const deployment = named(world, call);
    if (!isActive(deployment)) refuse(409, 'DeploymentCannotBeCancelled', `'${deployment.name}' has already ended.`);
    deployment.properties.provisioningState = 'Canceled';
    return { status: 204 };
  }),
  route('Deployments_Delete', `DELETE ${one}`, (world, call) => {
    refuseIfActive(world.find(call.path));
    world.drop(call.path);
    return { status: 204 };
  }),
];
