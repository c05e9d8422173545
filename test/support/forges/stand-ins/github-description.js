// Holds GitHub's stand-in, and so hive's client, to the API description that GitHub publishes.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';

const file = createRequire(import.meta.url).resolve('@octokit/openapi/generated/api.github.com.json');
const description = JSON.parse(readFileSync(file, 'utf8'), (_, value) => {
  // OpenAPI 3.0 allows `nullable` where JSON Schema does not.
  if (value?.nullable !== true) return value;
  const { nullable, ...schema } = value;
  return { anyOf: [{ type: 'null' }, schema], nullable: undefined, isNullable: nullable };
});

const resolve = (node) =>
  node?.$ref
    ? resolve(
        node.$ref
          .split('/')
          .slice(1)
          .reduce((parent, key) => parent[key], description),
      )
    : node;

const ajv = addFormats(
  new Ajv({ strict: false, logger: false, validateSchema: false, inlineRefs: false, code: { optimize: false } }),
);
ajv.addSchema({ components: { schemas: description.components.schemas } }, 'github');
const validators = new Map();

function check(what, schema, value) {
  if (!validators.has(schema))
    validators.set(
      schema,
      ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/components', '"github#/components'))),
    );
  const validate = validators.get(schema);
  if (!validate(value)) throw new Error(`${what} breaks GitHub's description: ${ajv.errorsText(validate.errors)}`);
}

const samples = { uri: 'https://example.com/', 'date-time': '2020-01-01T00:00:00Z', email: 'a@example.com' };

/** Adds the required fields that no test cares about. What is given stays as it is, and must be a described field. */
function fill(node, value) {
  const schema = resolve(node);
  if (schema.isNullable) return value === undefined || value === null ? null : fill(schema.anyOf[1], value);
  const choices = schema.oneOf ?? schema.anyOf;
  if (choices) {
    const knows = (choice) => Object.keys(value ?? {}).every((key) => key in propertiesOf(choice));
    const fits = (choice) => propertiesOf(choice).type?.enum?.includes(value?.type) ?? true;
    return fill(choices.find((choice) => knows(choice) && fits(choice)) ?? choices[0], value);
  }
  if (schema.type === 'array') return (value ?? []).map((item) => fill(schema.items, item));
  if (schema.type !== 'object' && !schema.allOf)
    return value ?? schema.enum?.[0] ?? samples[schema.format] ?? { string: '', boolean: false }[schema.type] ?? 1;
  const properties = propertiesOf(schema);
  const given = Object.keys(value ?? {}).filter((key) => value[key] !== undefined);
  const required = [schema, ...(schema.allOf ?? [])].flatMap((part) => resolve(part).required ?? []);
  const entries = [...new Set([...given, ...required])].map((key) => {
    if (!properties[key]) throw new Error(`GitHub's description has no field "${key}" in ${schema.title}`);
    return [key, fill(properties[key], value?.[key])];
  });
  return Object.fromEntries(entries);
}

function propertiesOf(node) {
  const { properties, allOf = [], oneOf = [] } = resolve(node);
  const own = Object.assign({}, ...[...allOf, ...oneOf].map(propertiesOf), properties);
  return oneOf.length > 0 ? { ...own, type: undefined } : own;
}

function operationOf(route) {
  const [method, path] = route.split(' ');
  const operation = description.paths[path.replace('/api/v3', '')]?.[method.toLowerCase()];
  if (!operation) throw new Error(`GitHub's description has no ${route}`);
  return operation;
}

export function checkRequest({ route, query, body }) {
  const { parameters = [], requestBody } = operationOf(route);
  for (const [name, value] of Object.entries(query)) {
    const { schema } = parameters.map(resolve).find((each) => each.in === 'query' && each.name === name) ?? {};
    if (!schema) throw new Error(`GitHub's description has no parameter "${name}"`);
    check(name, schema, schema.type === 'integer' ? Number(value) : value);
  }
  if (!body && !requestBody?.required) return;
  const { schema } = requestBody.content['application/json'];
  check('The request', schema, body);
  const unknown = Object.keys(body).find((key) => !(key in propertiesOf(schema.isNullable ? schema.anyOf[1] : schema)));
  if (unknown) throw new Error(`GitHub's description has no field "${unknown}" in this request`);
}

export function completeAnswer({ route }, answer) {
  const response = resolve(operationOf(route).responses[answer.status]);
  if (!response) throw new Error(`GitHub's description has no answer ${answer.status}`);
  const schema = response.content?.['application/json']?.schema;
  if (!schema) return answer;
  const body = fill(schema, answer.body);
  check('The answer', schema, body);
  return { ...answer, body };
}
